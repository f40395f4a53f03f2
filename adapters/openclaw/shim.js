import { json } from "node:stream/consumers";

// The rest of a ctx is live objects, and on some hooks the host's whole config.
const CONTEXT = `sessionId sessionKey requesterSessionKey childSessionKey runId agentId trigger channel messageProvider
senderId requester inputProvenance modelProviderId modelId toolKind`.split(/\s+/);

// "openclaw agent --local" answers one message, in this process, and exits.
const headless = (process.argv.includes("agent") && process.argv.includes("--local")) || undefined;

const COMMAND = { name: "hookledger", description: "Answer one prompt for hookledger", hasSubcommands: false };

// complete puts one prompt to the utility model, with no tools, hooks or transcript.
// The plainer api.runtime.llm.complete has only the main model, and hides why a call failed.
async function complete(cfg, request) {
  const sdk = await import("openclaw/plugin-sdk/simple-completion-runtime");
  const { listAgentIds } = await import("openclaw/plugin-sdk/agent-scope-runtime");
  const agentId = cfg.agents?.defaults?.systemAgent?.agentId ?? listAgentIds(cfg)[0];
  const prepared = await sdk.prepareSimpleCompletionModelForAgent({
    cfg,
    agentId,
    modelRef: request.model || undefined,
    useUtilityModel: true,
    allowBundledStaticCatalogFallback: true,
    allowMissingApiKeyModes: ["aws-sdk"],
    skipAgentDiscovery: true,
  });
  if (prepared.error) throw new Error(prepared.error);
  const { content, usage, stopReason, errorMessage } = await sdk.completeWithPreparedSimpleCompletionModel({
    ...prepared,
    cfg,
    context: { systemPrompt: request.system, messages: [{ role: "user", content: request.prompt, timestamp: Date.now() }] },
    options: { maxTokens: request.max_tokens },
  });
  return {
    text: content.filter((block) => block.type === "text").map((block) => block.text).join(""),
    input: usage.input + usage.cacheRead + usage.cacheWrite,
    output: usage.output,
    error: stopReason === "error" || stopReason === "aborted" ? errorMessage || stopReason : undefined,
  };
}

// addCommand adds "openclaw hookledger", which reads a request from stdin and prints the answer.
function addCommand({ program, config }) {
  program.command(COMMAND.name).description(COMMAND.description).action(async () => {
    const answer = await json(process.stdin).then((request) => complete(config, request)).catch((error) => ({ error: String(error) }));
    process.stdout.write(`\n${JSON.stringify({ hookledger: answer })}\n`);
  });
}

export default {
  id: "hookledger",
  name: "hookledger",
  register(api) {
    safely(() => api.registerCli(addCommand, { descriptors: [COMMAND] }))();

    // Tool hooks do not say where they run, and the veto needs to know.
    const workspaceOf = safely((ctx) => api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId));

    // on sends what trim leaves of an event, and lets answer turn the reply into OpenClaw's.
    const on = (hook, trim = (event) => event, answer = () => {}) =>
      api.on(hook, safely((event, ctx = {}) => {
        const id = ctx.sessionId ?? event.sessionId ?? ctx.sessionKey;
        const state = session(id);
        state.workspaceDir = ctx.workspaceDir ?? state.workspaceDir ?? (ctx.agentId && workspaceOf(ctx));
        const plain = Object.fromEntries(CONTEXT.map((key) => [key, ctx[key]]));
        return answer(send(hook, { hook, event: trim(event), ctx: { ...plain, headless, workspaceDir: state.workspaceDir } }), state, id);
      }));
    const withoutConversation = ({ messages, historyMessages, ...event }) => event;

    on("session_start", undefined, (reply, state) => remember(state, reply));
    on("before_prompt_build", withoutConversation, (reply, state) => {
      remember(state, reply);
      const prependContext = takeContext(state);
      return { ...(prependContext && { prependContext }), ...(state.system && { appendSystemContext: state.system }) };
    });
    on("before_tool_call", undefined, (reply) => veto(reply) && { block: true, blockReason: veto(reply) });
    on("after_tool_call");
    on("agent_end", (event) => ({ ...event, messages: lastAnswer(event.messages) }));
    on("llm_output", ({ runId, sessionId, provider, model, usage }) => ({ runId, sessionId, provider, model, usage }));
    on("subagent_spawned");
    on("subagent_ended");
    on("before_compaction", withoutConversation);
    on("after_compaction", withoutConversation);
    on("session_end", undefined, (_reply, _state, id) => void sessions.delete(id));
  },
};
