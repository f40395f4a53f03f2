PACKAGE=@google/gemini-cli VERSION=0.72.0 PREFIX=$HOSTS_DIR
PREFERENCE='British spelling'

configure() {
  export GOOGLE_GEMINI_BASE_URL=$MOCK_URL GEMINI_API_KEY=dummy
  mkdir -p ~/.gemini
  cat >~/.gemini/settings.json <<'JSON'
{
  // The installer has to cope with comments.
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}
JSON
  jq -n --arg dir "$PROJECT" '{($dir): "TRUST_FOLDER"}' >~/.gemini/trustedFolders.json
}

turn() { bounded "$PREFIX/node_modules/.bin/gemini" -p "$@" --model gemini-2.5-pro --approval-mode yolo; }
next_turn() { turn "$1" --resume latest; }
