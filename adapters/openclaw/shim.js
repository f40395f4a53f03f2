// The rest of a ctx is live objects, and on some hooks the host's whole config.
const CONTEXT = `sessionId sessionKey requesterSessionKey childSessionKey runId agentId trigger channel messageProvider
senderId requester inputProvenance modelProviderId modelId toolKind`.split(/\s+/);

// "openclaw agent --local" answers one message, in this process, and exits.
const headless = (process.argv.includes("agent") && process.argv.includes("--local")) || undefined;

export default {
  id: "hookledger",
  name: "hookledger",
  register(api) {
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
