// "opencode run" answers one prompt in this process, unless it is told to be interactive.
const runsOnce = process.argv.includes("run") && !process.argv.some((word) => ["-i", "--interactive", "--mini"].includes(word));

// A server learns of such a run only from its session, which may ask no questions.
const forbidsQuestions = (info) => !info?.parentID && info?.permission?.some?.((rule) => rule.permission === "question" && rule.action === "deny");

// Long enough to copy the command that a notice gives.
const TOAST_MS = 15_000;

// OpenCode takes every export for a plugin, so there must be no other.
export const Hookledger = async ({ client, directory }) => {
  const toast = safely((message) => client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS } }).catch(() => {}));

  // report sends an event with what is remembered of its session, and shows the user any notice in the reply.
  const report = (name, sessionID, payload) => {
    const state = Object.assign(session(sessionID), { directory });
    const headless = runsOnce || state.headless || undefined;
    const reply = send(name, { directory, sessionID, parentID: state.parentID, turnID: state.turnID, headless, ...payload });
    if (text(reply.notice)) toast(reply.notice);
    return reply;
  };

  const end = (name, sessionID, payload) => {
    report(name, sessionID, { ...payload, turnID: undefined });
    sessions.delete(sessionID);
  };

  const onEvent = (event) => {
    const { type, properties = {} } = event;
    const { info, part } = properties;
    const id = properties.sessionID ?? part?.sessionID ?? info?.id;
    switch (type) {
      case "session.created":
        Object.assign(session(id), { parentID: info?.parentID, created: info?.time?.created, headless: forbidsQuestions(info) });
        return remember(session(id), report(type, id, event));
      case "message.part.updated": {
        // Only this tells of a call that failed or was blocked. It also fires for the calls that a fork copies.
        if (part?.type !== "tool" || part.state?.status !== "error") return;
        const copied = part.state.time?.end < session(id).created;
        return copied || report(type, id, event);
      }
      case "session.error": {
        const error = { name: properties.error?.name, data: { message: properties.error?.data?.message } };
        session(id).error = error;
        return report(type, id, { ...event, properties: { ...properties, error } });
      }
      case "session.idle": {
        // It fires twice after an error, and after work that was no turn.
        const state = session(id);
        if (!state.running) return;
        state.running = false;
        return report(type, id, { ...event, response: state.response, error: state.error });
      }
      case "permission.asked":
      case "session.compacted":
        return report(type, id, event);
      case "session.deleted":
        return end(type, id, event);
    }
  };

  const handlers = {
    event: ({ event }) => onEvent(event),
    // The prompt that follows has only what the command was expanded into.
    "command.execute.before": (input) => {
      session(input.sessionID).command = { command: input.command, arguments: input.arguments };
    },
    "chat.message": (input, { message, parts }) => {
      const { sessionID } = input;
      const state = Object.assign(session(sessionID), { turnID: message.id, running: true, response: undefined, error: undefined });
      const withoutFiles = parts.map(({ url, ...part }) => part);
      const { command } = state;
      state.command = undefined;
      remember(state, report("chat.message", sessionID, { command, input, output: { message, parts: withoutFiles } }));
      const context = takeContext(state);
      // Parts sort by id, so this one lands after the last.
      if (context) parts.push({ id: `${parts.at(-1).id}h`, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },
    "experimental.chat.system.transform": (input, output) => {
      const system = sessions.get(input.sessionID)?.system;
      if (system) output.system.push(system);
    },
    "tool.execute.after": (input, output) => {
      const lessons = text(report("tool.execute.after", input.sessionID, { input, output }).context);
      if (lessons) output.output = `${text(output.output)}\n\n${lessons}`;
    },
    "experimental.text.complete": (input, output) => {
      session(input.sessionID).response = output.text;
      report("experimental.text.complete", input.sessionID, { input, output });
    },
    "experimental.session.compacting": (input) => report("experimental.session.compacting", input.sessionID, { input, output: {} }),
    dispose: () => {
      for (const [id, state] of [...sessions]) if (id && state.directory === directory) end("dispose", id, {});
    },
  };

  const judge = safely((input, output) => veto(report("tool.execute.before", input.sessionID, { input, output })));
  const hooks = {
    "tool.execute.before": async (input, output) => {
      const reason = judge(input, output);
      if (reason) throw new Error(reason);
    },
  };
  for (const [name, handler] of Object.entries(handlers)) hooks[name] = async (...args) => void safely(handler)(...args);
  return hooks;
};
