// The Pi extension of "hookledger ahp". It does what RPC mode has no command for, over Pi's
// own stdin and stdout: the host sends slash commands, and a client's tool asks through a dialog.
import record from "./recorder.js";

// With the first, the hook ignores this session. With the second, a sync would end with Pi.
const HIDDEN_FROM_HOOK = ["HOOKLEDGER_DRIVEN", "HOOKLEDGER_GROUP"];
const MAX_TOOL_NAME = 64;

// forHook runs a handler of the recorder. Those are synchronous, so nothing else sees the change.
function forHook(handle) {
  const hidden = HIDDEN_FROM_HOOK.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
  for (const [name] of hidden) delete process.env[name];
  try {
    return handle();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}

// freeName returns a name that every model's API accepts, and that no other tool has.
function freeName(wanted, taken) {
  const plain = wanted.replace(/[^A-Za-z0-9_-]/g, "_");
  let name = plain.slice(0, MAX_TOOL_NAME);
  // Pi looks tools up in plain objects, where a name such as "constructor" finds something else.
  for (let n = 1; taken.has(name) || name in Object.prototype; n++) {
    const prefix = n > 1 ? `client${n}_` : "client_";
    name = (prefix + plain).slice(0, MAX_TOOL_NAME);
  }
  return name;
}

async function askClient(id, input, signal, _onUpdate, ctx) {
  const answer = await ctx.ui.input("hookledger:call", JSON.stringify({ id, input }), { signal });
  if (answer === undefined) throw new Error("The call was cancelled.");
  return { ...JSON.parse(answer), details: {} };
}

export default function (pi) {
  // The turn that is about to start.
  let next = {};
  // Pi cannot unregister a tool, so one that a client no longer has stays here, inactive.
  const registered = new Set();
  // The client's name for each of its active tools, by Pi's.
  const names = new Map();

  function setTools(tools) {
    const isPis = (name) => !registered.has(name);
    const active = pi.getActiveTools().filter(isPis);
    const taken = new Set(pi.getAllTools().map((tool) => tool.name).filter(isPis));
    names.clear();
    for (const tool of tools) {
      const name = freeName(tool.name, taken);
      taken.add(name);
      registered.add(name);
      names.set(name, tool.name);
      const parameters = { properties: {}, ...tool.inputSchema, type: "object" };
      pi.registerTool({ name, label: tool.name, description: tool.description || tool.name, parameters, execute: askClient });
    }
    pi.setActiveTools([...active, ...names.keys()]);
  }

  pi.registerCommand("hookledger-prepare", {
    handler(json, ctx) {
      next = JSON.parse(json);
      setTools(next.tools ?? []);
      ctx.ui.setStatus("hookledger:tools", JSON.stringify(Object.fromEntries(names)));
    },
  });

  // Unlike a prompt over RPC, this message is never taken for a command, a template or a skill.
  pi.registerCommand("hookledger-say", {
    handler(json) {
      next.said = true;
      pi.sendUserMessage(JSON.parse(json));
    },
  });

  // asClients tells the recorder that a person typed the prompt, and which turn it begins.
  // A tool has the client's name, so that a client's "bash" is vetoed like Pi's.
  function asClients(event) {
    if (event.type === "input" && next.said) return { ...event, source: "rpc" };
    if (event.type === "before_agent_start") return { ...event, turnId: next.id };
    if (names.has(event.toolName)) return { ...event, toolName: names.get(event.toolName) };
    return event;
  }
  record({
    on: (name, handler) => pi.on(name, (event, ctx) => forHook(() => handler(asClients(event), ctx))),
    sendMessage: (...args) => pi.sendMessage(...args),
    registerCommand() {},
  });

  pi.on("before_agent_start", () => {
    const { attached } = next;
    next = {};
    return attached ? { message: { customType: "hookledger-attached", content: attached, display: false } } : undefined;
  });
}
