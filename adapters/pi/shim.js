import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, extname, isAbsolute, join } from "node:path";

const MEMORY_VERBS = ["view", "stats", "diagnose", "clear", "rebuild"];
const MEMORY_WAIT_MS = 600_000;

// runMemory runs "hookledger memory". The slim hook has no commands, and lies beside the program that has.
const runMemory = (args, cwd) =>
  new Promise((resolve) => {
    const [hook, isFull] = HOOK.command;
    const folder = isAbsolute(hook) ? dirname(realpathSync(hook)) : ""; // a project's shim leaves it to the PATH
    const program = isFull ? hook : join(folder, `hookledger${extname(hook)}`);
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

const notify = safely((line, ctx) => (ctx.hasUI ? ctx.ui.notify(line, "info") : console.error(line)));

// report sends an event with what the hook needs of Pi's context, and shows the user any notice in the reply.
function report(name, event, ctx) {
  const log = ctx.sessionManager;
  const sessionId = log?.getSessionId();
  const reply = send(name, {
    event,
    ctx: {
      cwd: ctx.cwd,
      mode: ctx.mode,
      hasUI: ctx.hasUI,
      sessionId,
      sessionFile: log?.getSessionFile(),
      leafId: log?.getLeafId(),
      turnId: name === "session_shutdown" ? undefined : session(sessionId).turnId,
      model: ctx.model && { provider: ctx.model.provider, id: ctx.model.id },
    },
  });
  if (text(reply.notice)) notify(reply.notice, ctx);
  return reply;
}

const stateOf = (ctx) => session(ctx.sessionManager?.getSessionId());

const textOf = ({ content }) =>
  Array.isArray(content) ? content.filter((block) => block.type === "text").map((block) => block.text).join("\n") : text(content);

// takeInput returns the input that a queued prompt was made of: the same text, or else a command that was expanded.
function takeInput(inputs, prompt) {
  let index = inputs.findIndex((input) => input.text === prompt);
  if (index < 0) index = inputs.findIndex((input) => input.text.startsWith("/"));
  return index < 0 ? undefined : inputs.splice(index, 1)[0];
}

// reportQueued begins a turn for a prompt that was typed while the agent worked, when the model is given it.
function reportQueued(message, ctx) {
  const state = stateOf(ctx);
  // Pi ends only the whole run, so the answer before a follow-up ends its turn here.
  if (state.answer?.stopReason === "stop") report("agent_end", { type: "agent_end", messages: [state.answer] }, ctx);
  state.answer = undefined;
  state.turnId = crypto.randomUUID();
  const prompt = textOf(message);
  remember(state, report("queued_prompt", { type: "queued_prompt", prompt, input: takeInput(state.inputs ?? [], prompt) }, ctx));
}

export default function (pi) {
  const callArgs = new Map();

  // on sends what trim leaves of an event, and lets answer turn the reply into Pi's.
  const on = (name, trim = (event) => event, answer = () => {}) =>
    pi.on(name, safely((event, ctx) => {
      const state = stateOf(ctx);
      return answer(report(name, trim(event, state), ctx), state, event);
    }));

  // Only this event has a prompt as it was typed, before a template or a skill is expanded.
  pi.on("input", safely((event, ctx) => {
    (stateOf(ctx).inputs ??= []).push({ text: text(event.text), source: event.source });
  }));
  pi.on("message_end", safely(({ message }, ctx) => {
    if (message.role === "assistant") stateOf(ctx).answer = message;
  }));
  pi.on("message_start", safely(({ message }, ctx) => {
    if (message.role !== "user") return;
    const state = stateOf(ctx);
    if (!state.promptSent) reportQueued(message, ctx);
    state.promptSent = false;
  }));
  const beginRun = ({ type, prompt, messageType, turnId }, state) => {
    const byUser = messageType !== "custom"; // an extension's message can begin a run too
    const input = byUser ? state.inputs?.at(-1) : { source: "extension" };
    // Pi has no turn ids. The bridge of "hookledger ahp" adds its client's.
    Object.assign(state, { turnId: turnId ?? crypto.randomUUID(), inputs: [], answer: undefined, promptSent: byUser });
    return { type, prompt, input };
  };

  on("session_start", undefined, (reply, state) => remember(state, reply));
  on("before_agent_start", beginRun, (reply, state, event) => {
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
  }, (reply) => {
    // A lesson about a command that failed. The model gets it after the results of this round of calls.
    const content = text(reply.context);
    if (content) pi.sendMessage({ customType: "hookledger", content, display: false }, { deliverAs: "steer" });
  });
  on("agent_end", (event, state) => {
    Object.assign(state, { answer: undefined, promptSent: false });
    return { ...event, messages: lastAnswer(event.messages) };
  });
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
