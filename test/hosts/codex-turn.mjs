// Runs one turn as Codex's own interface does, and prints the replies and the hooks' warnings that it would show.
// Usage: node codex-turn.mjs CODEX PROMPT
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [codex, text] = process.argv.slice(2);
const server = spawn(codex, ['app-server'], { stdio: ['pipe', 'pipe', 'inherit'], timeout: 120000 });
const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);

send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '0' } } });
for await (const line of createInterface({ input: server.stdout })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (error) throw new Error(error.message);
  if (id === 1) {
    send({ method: 'initialized' });
    send({ id: 2, method: 'thread/start', params: { cwd: process.cwd(), sandbox: 'danger-full-access', approvalPolicy: 'never' } });
  } else if (id === 2) {
    send({ id: 3, method: 'turn/start', params: { threadId: result.thread.id, input: [{ type: 'text', text }] } });
  } else if (method === 'hook/completed') {
    for (const entry of params.run.entries) if (entry.kind === 'warning') console.log(entry.text);
  } else if (method === 'item/completed' && params.item.type === 'agentMessage') {
    console.log(params.item.text);
  } else if (method === 'turn/completed') {
    server.stdin.end();
  }
}
