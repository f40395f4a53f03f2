PACKAGE=@qwen-code/qwen-code VERSION=0.24.4 PREFIX=$HOSTS_DIR
PREFERENCE='small commits'

configure() {
  export OPENAI_BASE_URL=$MOCK_URL/v1 OPENAI_API_KEY=dummy OPENAI_MODEL=mock-model
  mkdir -p ~/.qwen
  cat >~/.qwen/settings.json <<'JSON'
{
  // The installer has to cope with comments.
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "openai"}}
}
JSON
}

turn() { bounded "$PREFIX/node_modules/.bin/qwen" -p "$@" --approval-mode yolo; }
