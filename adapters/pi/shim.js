import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, extname, join } from "node:path";

const MEMORY_VERBS = ["view", "stats", "diagnose", "clear", "rebuild"];
const MEMORY_WAIT_MS = 600_000;

// runMemory runs "hookledger memory". The slim hook has no commands, and lies beside the program that has.
const runMemory = (args, cwd) =>
  new Promise((resolve) => {
    const [hook, isFull] = HOOK.command;
    const program = isFull ? hook : join(dirname(realpathSync(hook)), `hookledger${extname(hook)}`);
    const options = { cwd, env: environment(), timeout: MEMORY_WAIT_MS, windowsHide: true };
    execFile(program, ["memory", ...args], options, (error, stdout, stderr) =>
      resolve({ failed: Boolean(error), stdout: stdout.trim(), all: `${stdout}${stderr}`.trim() || (error?.message ?? "") }));
  }).catch((error) => ({ failed: true, all: `${error.message}; run hookledger doctor` }));

async function memoryCommand(line, ctx) {
  const show = ({ failed, all }) => (ctx.hasUI ? ctx.ui.notify(all, failed ? "error" : "info") : console.log(all));
  const args = (text(line).trim() || "view").split(/\s+/);
  if (!MEMORY_VERBS.includes(args[0])) return show({ failed: true, all: `Usage: /memory ${MEMORY_VERBS.join("|")}` });
  const result = await runMemory(args, ctx.cwd);
  // Without --apply, clear has only shown its plan.
  if (args[0] !== "clear" || args.includes("--apply") || !ctx.hasUI || result.failed || !result.stdout) return show(result);
  if (await ctx.ui.confirm("Forget these memories?", result.stdout)) show(await runMemory([...args, "--apply"], ctx.cwd));
}

export default function (pi) {
  const callArgs = new Map();

  // on sends what trim leaves of an event, and lets answer turn the reply into Pi's.
  const on = (name, trim = (event) => event, answer = () => {}) =>
    pi.on(name, safely((event, ctx) => {
      const log = ctx.sessionManager;
      const sessionId = log?.getSessionId();
      const state = session(sessionId);
      if (name === "before_agent_start") state.turnId = crypto.randomUUID();
      const reply = send(name, {
        event: trim(event),
        ctx: {
          cwd: ctx.cwd,
          mode: ctx.mode,
          hasUI: ctx.hasUI,
          sessionId,
          sessionFile: log?.getSessionFile(),
          leafId: log?.getLeafId(),
          turnId: name === "session_shutdown" ? undefined : state.turnId,
          model: ctx.model && { provider: ctx.model.provider, id: ctx.model.id },
        },
      });
      return answer(reply, state, event);
    }));

  on("session_start", undefined, (reply, state) => remember(state, reply));
  on("before_agent_start", ({ type, prompt }) => ({ type, prompt }), (reply, state, event) => {
    remember(state, reply);
    const content = takeContext(state);
    return {
      ...(content && { message: { customType: "hookledger", content, display: false } }),
      ...(state.system && { systemPrompt: `${event.systemPrompt}\n\n${state.system}` }),
    };
  });
  pi.on("tool_execution_start", safely((event) => void callArgs.set(event.toolCallId, event.args)));
  on("tool_call", undefined, (reply) => veto(reply) && { block: true, reason: veto(reply) });
  on("tool_execution_end", (event) => {
    const args = callArgs.get(event.toolCallId);
    callArgs.delete(event.toolCallId);
    return { ...event, args };
  });
  on("agent_end", (event) => ({ ...event, messages: lastAnswer(event.messages) }));
  on("agent_settled");
  on("session_before_compact", ({ type, reason }) => ({ type, reason }));
  on("session_compact");
  on("session_shutdown");

  safely(() => pi.registerCommand("memory", {
    description: `hookledger's memory of this project: ${MEMORY_VERBS.join(", ")}`,
    getArgumentCompletions: (prefix) => MEMORY_VERBS.filter((verb) => verb.startsWith(prefix)).map((verb) => ({ value: verb, label: verb })),
    handler: memoryCommand,
  }))();
}
