import { spawnSync } from "node:child_process";

const WAIT_MS = 5000;
const MAX_SESSIONS = 1000;

const environment = () => (HOOK.home ? { ...process.env, HOOKLEDGER_HOME: HOOK.home } : process.env);

// send runs the hook and returns its reply, or {}. It waits, so events stay in
// order and none is left unsent when the host exits.
function send(event, payload) {
  if (process.env.HOOKLEDGER_NESTED) return {}; // hookledger itself is asking this host's model
  try {
    const [program, ...args] = HOOK.command;
    const { stdout } = spawnSync(program, [...args, AGENT, event], {
      input: serialize(payload),
      env: environment(),
      stdio: ["pipe", "pipe", "ignore"],
      encoding: "utf8",
      timeout: WAIT_MS,
      killSignal: "SIGKILL",
      windowsHide: true,
    });
    return JSON.parse(stdout) ?? {};
  } catch {
    return {};
  }
}

// serialize passes over cycles and big integers, which a tool's result may hold.
function serialize(payload) {
  const parents = [];
  return JSON.stringify(payload, function (_key, value) {
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    parents.length = parents.indexOf(this) + 1;
    if (parents.includes(value)) return undefined;
    parents.push(value);
    return value;
  });
}

// safely guards a handler: the host blocks a tool call if one throws.
const safely = (handler) => (...args) => {
  try {
    return handler(...args);
  } catch {
    return undefined;
  }
};

const text = (value) => (typeof value === "string" ? value : "");

// veto returns the reason if a reply stops the call.
const veto = (reply) => (reply.block === true ? text(reply.reason) || "Blocked by hookledger." : undefined);

const sessions = new Map();

// session returns what is remembered of a session. The least recently used go first.
function session(id) {
  const state = sessions.get(id) ?? {};
  sessions.delete(id);
  sessions.set(id, state);
  if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value);
  return state;
}

// remember holds a reply's context for the next prompt, and its system text until the next reply.
// A reply with none ends it: the memory may be forgotten, or the turn a stranger's.
function remember(state, reply) {
  state.context = [state.context, text(reply.context)].filter(Boolean).join("\n\n");
  state.system = text(reply.system);
}

function takeContext(state) {
  const { context } = state;
  state.context = "";
  return context;
}

// lastAnswer cuts a conversation down to the one message that the hook reads.
const lastAnswer = (messages) => (messages ?? []).filter((m) => m?.role === "assistant").slice(-1);
