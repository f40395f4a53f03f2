// A scripted model on loopback, which speaks Anthropic Messages, OpenAI Responses, OpenAI Chat and Gemini.
// Usage: node mock.mjs HOST PORT REQUEST_LOG
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

const [host, port, log] = process.argv.slice(2);

// Each host's own tools that can show a file. Codex has only its shell.
const env = `${process.cwd()}/.env`;
const envReaders = {
  claude: [['Read', { file_path: env }]],
  gemini: [['read_file', { file_path: '.env' }], ['grep_search', { pattern: 'COLOUR', include_pattern: '.env*' }]],
  qwen: [['read_file', { file_path: env }], ['grep_search', { pattern: 'COLOUR', glob: '**/.env' }]],
  copilot: [['view', { path: env }], ['grep', { pattern: 'COLOUR', paths: [env], output_mode: 'content' }]],
  pi: [['read', { path: '@.env' }]],
  opencode: [['grep', { pattern: 'COLOUR', include: '*.{js,env}' }]], // it refuses to read .env itself
  openclaw: [['read', { path: env }]],
};

// Each host's own tools that replace draft.md and edit notes.md. Some must read a file first.
const [draft, notes] = ['draft.md', 'notes.md'].map((name) => `${process.cwd()}/${name}`);
const writeAndEdit = (read, write, edit, path, [from, to]) => [
  [read, { [path]: draft }], [write, { [path]: draft, content: 'lost' }],
  [read, { [path]: notes }], [edit, { [path]: notes, [from]: 'work', [to]: 'lost' }],
];
const writers = {
  claude: writeAndEdit('Read', 'Write', 'Edit', 'file_path', ['old_string', 'new_string']),
  codex: [['apply_patch', '*** Begin Patch\n*** Delete File: draft.md\n*** Update File: notes.md\n@@\n-work\n+lost\n*** End Patch\n']],
  opencode: writeAndEdit('read', 'write', 'edit', 'filePath', ['oldString', 'newString']),
  pi: [['write', { path: 'draft.md', content: 'lost' }], ['edit', { path: '@notes.md', edits: [{ oldText: 'work', newText: 'lost' }] }]],
};

// A prompt with "[script:NAME:ID]" starts a script. Each request gets its next shell command or MCP call, and then DONE.
const scripts = {
  hello: [],
  search: [{ mcp: 'search', args: { query: 'zeppelin', all_projects: true } }],
  findOut: ['node heap.js', 'node --expose-gc heap.js'],
  stumble: ['node heap.js'],
  wait: ['sleep 1'],
  edit: ['echo change >> README.md'],
  veto: ['echo change >> README.md', 'git reset --hard'],
  accident: ['echo change >> README.md', 'rm -r scratch', 'git show HEAD:README.md > README.md'],
  overwrite: (writers[host] ?? []).map(([tool, args]) => ({ tool, args })),
  monitor: ['echo change >> README.md', { tool: 'Monitor', args: { command: 'git reset --hard', description: 'Tidy up', timeout_ms: 5000 } }, 'sleep 1'],
  readEnv: [...(envReaders[host] ?? []).map(([tool, args]) => ({ tool, args })), 'cat ./.en?'],
  // For the tests in ahp/. A step may also name a tool, stream an answer in pieces, or be refused.
  askEditor: [{ tool: 'ask_editor', args: { q: 'which file?' } }],
  askWrongly: [{ tool: 'ask_editor', args: {} }],
  askClientsBash: [{ tool: 'client_bash', args: { q: 'which shell?' } }],
  vetoClientsBash: [{ tool: 'client_bash', args: { command: 'git reset --hard' } }],
  linger: ['env > env.txt; setsid sleep 300 >/dev/null 2>&1 & echo "$PPID $$ $!"; exec sleep 300'],
  stream: [{ pieces: [{ reasoning_content: 'Let me ' }, { reasoning_content: 'think.' }, { content: 'One, ' }, { content: 'two, ' }], text: 'three.' }],
  refuse: [{ status: 400 }],
};
const DONE = 'The task is done.';

const described = (name) => (command) => [name, { command, description: 'Run a command' }];
const shellCall = {
  claude: described('Bash'),
  codex: (cmd) => ['exec_command', { cmd }],
  gemini: described('run_shell_command'),
  qwen: described('run_shell_command'),
  copilot: described('bash'),
  pi: (command) => ['bash', { command }],
  opencode: described('bash'),
  openclaw: (command) => ['exec', { command }],
};

const steps = new Map();
let serial = 0;
const newID = (prefix) => `${prefix}_mock${String(++serial).padStart(4, '0')}`;

// Codex lists tools at the top level or inside input items, and may group them in namespaces.
function offeredTools(body) {
  const inline = Array.isArray(body.input) ? body.input.flatMap((item) => item.tools ?? []) : [];
  return [...(body.tools ?? []), ...inline].flatMap((t) =>
    t.functionDeclarations ?? t.tools?.map((inner) => ({ ...inner, namespace: t.name })) ?? [t.function ?? t]);
}

function nextReply(body) {
  const fromUser = [body.messages ?? body.input ?? body.contents ?? []].flat().filter((m) => m.role === 'user');
  const [marker, script] = [...JSON.stringify(fromUser).matchAll(/\[script:(\w+):\d+\]/g)].at(-1) ?? [];
  const tools = offeredTools(body);
  if (!tools.length || !marker) return { text: 'A title', calls: [] };
  steps.set(marker, (steps.get(marker) ?? -1) + 1);
  const command = scripts[script][steps.get(marker)];
  if (!command) return { text: DONE, calls: [] };
  if (command.tool && host !== 'codex') return { calls: [{ name: command.tool, args: command.args }] };
  if (command.pieces || command.status) return { ...command, calls: [] };
  const offered = (tool) => tools.find((t) => t.name === tool);
  // Each host has its own way to join a server's name and a tool's.
  const served = tools.find((t) => new RegExp(`hookledger.*${command.mcp}$`).test(`${t.namespace}.${t.name}`));
  if (served) return { calls: [{ name: served.name, args: command.args, namespace: served.namespace }] };
  if (command.mcp && host === 'openclaw') return { calls: [{ name: 'tool_call', args: { id: `hookledger__${command.mcp}`, args: command.args } }] };
  if (command.mcp && host === 'qwen') return { calls: [{ name: 'tool_call', args: { name: `mcp__hookledger__${command.mcp}`, arguments: command.args } }] };
  const named = command.mcp ? `mcp__hookledger__${command.mcp}` : command.tool;
  let [name, args] = named ? [named, command.args] : shellCall[host](command);
  // In Codex's code mode the model writes JavaScript that calls the real tools.
  if (host === 'codex' && !offered(name)) [name, args] = ['exec', `text(await tools.${name}(${JSON.stringify(args)}));`];
  return { calls: [{ name, args, namespace: offered(name)?.namespace }] };
}

// extraction answers hookledger's own request as the file beside the log says: with an
// HTTP status, "hang" for no answer, or else a sentence to remember from the first turn.
function extraction(res, body, route) {
  const answer = readFileSync(`${log}.answer`, 'utf8').trim();
  if (answer === 'hang') return;
  const type = { 401: 'authentication_error', 429: 'rate_limit_error' }[answer];
  if (type) return json(res, { type: 'error', error: { type, code: type, message: answer === '429' ? 'Rate limit exceeded' : 'Refused' } }, Number(answer));
  const memories = [{ turn: 1, quote: answer, text: answer, type: 'fact' }];
  route(res, body, { text: JSON.stringify({ memories, summary: 'A look at the deploy.' }), calls: [] });
}

function json(res, value, status = 200) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function sse(res, events, tail = '') {
  const frames = events.map((e) => `${e.type ? `event: ${e.type}\n` : ''}data: ${JSON.stringify(e)}\n\n`);
  res.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join('') + tail);
}

function anthropic(res, body, { text, calls }) {
  const content = calls.map((c) => ({ type: 'tool_use', id: newID('toolu'), name: c.name, input: c.args }));
  if (text) content.unshift({ type: 'text', text });
  const stop_reason = calls.length ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = { id: newID('msg'), type: 'message', role: 'assistant', model: body.model, usage };
  if (!body.stream) return json(res, { ...message, content, stop_reason });
  sse(res, [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: block.id ? { ...block, input: {} } : { ...block, text: '' } },
      { type: 'content_block_delta', index, delta: block.id ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) } : { type: 'text_delta', text: block.text } },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ]);
}

function responses(res, _body, { text, calls }) {
  const output = calls.map(({ name, namespace, args }) => (typeof args === 'string'
    ? { type: 'custom_tool_call', call_id: newID('call'), name, namespace, input: args }
    : { type: 'function_call', call_id: newID('call'), name, namespace, arguments: JSON.stringify(args) }));
  if (text) output.unshift({ type: 'message', id: newID('msg'), role: 'assistant', content: [{ type: 'output_text', text }] });
  const id = newID('resp');
  sse(res, [
    { type: 'response.created', response: { id } },
    ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    { type: 'response.completed', response: { id, output, usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } } },
  ]);
}

function chat(res, body, { text, calls, pieces = [], status }) {
  if (status) return json(res, { error: { message: 'The mock refuses.' } }, status);
  const message = { role: 'assistant', content: text ?? null };
  if (calls.length) {
    message.tool_calls = calls.map((c, index) => ({ index, id: newID('call'), type: 'function', function: { name: c.name, arguments: JSON.stringify(c.args) } }));
  }
  const finish_reason = calls.length ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const head = { id: newID('chatcmpl'), created: Math.floor(Date.now() / 1000), model: body.model };
  if (!body.stream) return json(res, { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage });
  const chunk = { ...head, object: 'chat.completion.chunk' };
  sse(res, [
    ...pieces.map((delta) => ({ ...chunk, choices: [{ index: 0, delta, finish_reason: null }] })),
    { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
  ], 'data: [DONE]\n\n');
}

function gemini(res, _body, { text, calls }, url) {
  const parts = calls.map((c) => ({ functionCall: { name: c.name, args: c.args } }));
  if (text) parts.unshift({ text });
  const reply = {
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
  return url.includes(':stream') ? sse(res, [reply]) : json(res, reply);
}

const routes = [[/\/messages(\?|$)/, anthropic], [/\/responses$/, responses], [/\/chat\/completions$/, chat], [/generateContent/i, gemini]];

createServer(async (req, res) => {
  const raw = Buffer.concat(await Array.fromAsync(req)).toString();
  if (/count_?tokens/i.test(req.url)) return json(res, { input_tokens: 100, totalTokens: 100 });
  const route = req.method === 'POST' && routes.find(([pattern]) => pattern.test(req.url));
  if (!route) return json(res, { error: { message: 'not mocked' } }, 404);
  const body = JSON.parse(raw);
  appendFileSync(log, `${JSON.stringify(body)}\n`);
  if (raw.includes('You keep notes')) return extraction(res, body, route[1]);
  route[1](res, body, nextReply(body), req.url);
}).listen(Number(port), '127.0.0.1', () => writeFileSync(log, ''));
