package main

func times(baseline string) figure { return figure{metric: "ratio", unit: " times " + baseline} }

var (
	timesEmpty = times("an empty Go program")
	timesSmall = times("the time at a hundredth the size")
	timesShort = figure{metric: "cpu-ratio", unit: " times the CPU time at 300 turns"}
	jqSpeed    = figure{metric: "ratio", unit: " times the speed of `jq -c .`", inverse: true}
	growth     = figure{metric: "growth", unit: " times"}
	ofBare     = figure{metric: "%-of-bare", unit: "% of bare nats.go's rate"}
	perSecond  = figure{metric: "events/s", unit: " events a second"}
)

var sections = []section{
	{
		name: "hook", title: "The hook",
		method: "Medians of 1,000 runs in alternating pairs. The payload is 1 KB, with a command for the veto to parse, " +
			"and every firing\n" +
			"is a new event that is redacted and stored. The prompts have 10,000 memories and 100,000 turns behind them.\n" +
			"`CC_SAFETY_NET` gives the path of that program.",
		rows: []row{
			{what: "`hookledger-hook` before a tool call", bench: "Hook/pre-tool", figure: timesEmpty, aim: aim{most: 1.4}},
			{what: "The same, with a config of exclusions and a pattern", bench: "Hook/with-config", figure: timesEmpty, aim: aim{most: 2}},
			{what: "A program that links the shell parser, and does nothing", bench: "HookFloor", figure: timesEmpty},
			{what: "Before a tool call, with `-release`", bench: "HookAgainstRelease", figure: times("the first release"), aim: aim{most: 1}},
			{what: "A prompt, with recall", bench: "MemoryHook/prompt/embedding=off", figure: timesEmpty, aim: aim{most: 3}},
			{what: "The same, with `local-hash`", bench: "MemoryHook/prompt/embedding=local-hash", figure: timesEmpty, aim: aim{most: 3}},
			{what: "Before a tool call, beside those memories", bench: "MemoryHook/pre-tool", figure: timesEmpty, aim: aim{most: 2}},
			{what: "In a session of 100,000 events", bench: "HookInLongSession", figure: times("a new session"), aim: aim{most: 1.3}},
			{what: "With NATS down, or hanging", bench: "HookBesideASink/*", figure: times("with NATS up")},
			{what: "`hookledger hook`, the full program", bench: "Hook/full-program", figure: timesEmpty},
			{what: "cc-safety-net 2.4.5 on the same payload", bench: "HookAgainstSafetyNet",
				figure: times("`hookledger-hook`"), aim: aim{least: 20}},
		},
	},
	{
		name: "rescue", title: "Keeping files",
		method: "Medians of 1,000 runs of the hook in alternating pairs, and of 200 for the last row, " +
			"in a repository of 1,000 committed files.\n" +
			"The kept file has 8 KB, which are new each time. `-hook-before PATH` names a `hookledger-hook` built at commit ebe657b,\n" +
			"the last that knew nothing of a call's files.",
		rows: []row{
			{what: "A call that destroys nothing", bench: "KeepingNothing", figure: times("that earlier hook"), aim: aim{most: 1.03}},
			{what: "`rm` of a changed file, or an edit of it", bench: "KeepingOneFile/*",
				figure: times("a call that destroys nothing"), aim: aim{most: 1.5}},
			{what: "`rm -rf` of an ignored folder of 50,000 files", bench: "KeepingAnIgnoredFolder",
				figure: times("`git status`"), aim: aim{most: 3}},
		},
	},
	{
		name: "footprint", title: "Real histories and their shapes",
		method: "`-history DIR` names a folder of real transcripts, and `-release PATH` the first release's program. The short sessions are\n" +
			"5,000 of 20 events, from the real captures. The lifelike ledger has 50,000 generated events, sized like those of real histories.",
		rows: []row{
			{what: "`import` and `sync` of real histories", bench: "RealHistory",
				figure: figure{metric: "ratio", unit: " times the first release's speed", inverse: true}, aim: aim{least: 2}},
			{what: "The home afterwards", bench: "RealHistory",
				figure: figure{metric: "%-of-transcripts", unit: "% of the transcripts' size"}, aim: aim{most: 30}},
			{what: "`events --json`, short sessions", bench: "Shapes/short-sessions/events", figure: jqSpeed, aim: aim{least: 8}},
			{what: "`rebuild`, short sessions", bench: "Shapes/short-sessions/rebuild", figure: jqSpeed, aim: aim{least: 2}},
			{what: "`events --json`, lifelike", bench: "Shapes/lifelike/events", figure: jqSpeed, aim: aim{least: 8}},
			{what: "`rebuild`, lifelike", bench: "Shapes/lifelike/rebuild", figure: jqSpeed, aim: aim{least: 2}},
			{what: "`sync` after one turn, in sessions of 30 and 3,000 turns", bench: "TurnAgainstRelease/*",
				figure: figure{metric: "cpu-ratio", unit: " times the first release's CPU time"}, aim: aim{most: 0.5}},
		},
	},
	{
		name: "ledger", title: "A million events",
		method: "A generated ledger of 1,000,000 events in 10,000 sessions, about 1.7 GB. `events`, `rebuild` and `compress` are single\n" +
			"runs, and the others are medians.",
		rows: []row{
			{what: "`events --json`", bench: "Events", figure: jqSpeed, aim: aim{least: 8}},
			{what: "Its time, against 100,000 events", bench: "Events", figure: growth, aim: aim{most: 12}},
			{what: "`rebuild`, all projectors, on both cores", bench: "Rebuild", figure: jqSpeed, aim: aim{least: 2}},
			{what: "Its time, against 100,000 events", bench: "Rebuild", figure: growth, aim: aim{most: 12}},
			{what: "`sessions --limit 50`, also by file", bench: "Browse/sessions*", figure: timesEmpty, aim: aim{most: 30}},
			{what: "`show`", bench: "Browse/show*", figure: timesEmpty},
			{what: "`stats`", bench: "Browse/stats", figure: timesEmpty, aim: aim{most: 50}},
			{what: "`stats --by day`", bench: "Browse/stats_--by_day", figure: timesEmpty, aim: aim{most: 50}},
			{what: "`stats --json`", bench: "Browse/stats_--json", figure: timesEmpty, aim: aim{most: 50}},
			{what: "`digest` of a week", bench: "Browse/digest*", figure: timesEmpty},
			{what: "`search`, queries of the commonest words", bench: "Search/*", figure: timesEmpty, aim: aim{most: 50}},
			{what: "`blame` of 2,000 lines, from 160 edits and 40 commits", bench: "Blame", figure: timesEmpty, aim: aim{most: 100}},
			{what: "`sync` after one new prompt, also in a session of 50,000 events", bench: "Sync/*",
				figure: timesSmall, aim: aim{most: 2}},
			{what: "`compress`", bench: "Compress", figure: figure{metric: "times-smaller", unit: " times smaller"}, aim: aim{least: 6}},
		},
	},
	{
		name: "turn", title: "A long session",
		method: "Medians of 40 runs of `sync`, each after one more turn of four commands, in a session of 3,000 turns that has no\n" +
			"transcript. Skills are on, and are tried at every turn.",
		rows: []row{
			{what: "The transcript is missing, empty or not named", bench: "TurnSync/alone/*", figure: timesShort, aim: aim{most: 1.3}},
			{what: "Other sessions have run the same commands", bench: "TurnSync/among-others", figure: timesShort, aim: aim{most: 1.3}},
		},
	},
	{
		name: "page", title: "The page",
		method: "Medians of 41 requests to `hookledger ui`, each with its catching up, in turn with the same " +
			"on a ledger a hundredth the\n" +
			"size. The large ledger is the one above, with 5,000 memories.",
		rows: []row{
			{what: "Overview", bench: "Pages/ledger/overview*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Sessions, under each filter, and one of them", bench: "Pages/ledger/session*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Search, by the commonest words", bench: "Pages/ledger/search-*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Memories, dreams and skills", bench: "Pages/ledger/memory-*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Edited files, a file's history, and a day's digest", bench: "Pages/ledger/work-*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Any place in a session of 50,000 events", bench: "Pages/session/*", figure: timesSmall, aim: aim{most: 3}},
			{what: "Only its failed calls, or its edits", bench: "Pages/only/*", figure: timesSmall, aim: aim{most: 3}},
			{what: "The size of these pages", bench: "Pages/*/*", figure: figure{metric: "KB", unit: " KB"}, aim: aim{most: 500}},
		},
	},
	{
		name: "watch", title: "Watching a session",
		method: "A client of `hookledger ahp` holds all of a session, while hooks record 20 more turns of four commands. The time runs from\n" +
			"the exit of a turn's last hook until the client has the turn.",
		rows: []row{
			{what: "The slowest turn, in a session of 30 turns", bench: "Watch/turns=30",
				figure: figure{metric: "slowest-ms", unit: " ms"}, aim: aim{most: 1000}},
			{what: "The same with 3,000 turns", bench: "Watch/turns=3000",
				figure: figure{metric: "slowest-ms", unit: " ms"}, aim: aim{most: 1000}},
			{what: "Opening that session", bench: "Watch/turns=3000", figure: figure{metric: "open-ms", unit: " ms"}},
		},
	},
	{
		name: "import", title: "Import",
		method: "1 GB of generated transcripts into an empty home, in single runs.",
		rows: []row{
			{what: "Many small sessions", bench: "Import/captures", figure: jqSpeed, aim: aim{least: 1}},
			{what: "Sessions of 2 MB", bench: "Import/coding", figure: jqSpeed, aim: aim{least: 1}},
			{what: "One session", bench: "Import/one-session", figure: jqSpeed, aim: aim{least: 1}},
		},
	},
	{
		name: "team", title: "NATS and the gateway",
		method: "One run on 1,000,000 events, with the server on the same two cores, between two of bare nats.go on the same messages:\n" +
			"asynchronous publishing, and a pull that acknowledges each. The gateway's rows are one run on 100,000 events.",
		rows: []row{
			{what: "Forwarding", bench: "Forward", figure: ofBare, aim: aim{least: 75}},
			{what: "Its rate", bench: "Forward", figure: perSecond},
			{what: "`consume`, with validation, disk and projection", bench: "Consume/interleaved=1", figure: ofBare, aim: aim{least: 10}},
			{what: "Its rate", bench: "Consume/interleaved=1", figure: perSecond},
			{what: "The same, with 1,000 sessions interleaved", bench: "Consume/interleaved=1000", figure: ofBare, aim: aim{least: 5}},
			{what: "`serve` stores, publishes and projects one laptop's ledger", bench: "Gateway",
				figure: times("`import` and `sync` of it")},
			{what: "Its rate of answering", bench: "Gateway",
				figure: figure{metric: "answered/s", unit: " events a second"}},
		},
	},
	{
		name: "quality", title: "Search and recall",
		method: "`-locomo PATH` names the LoCoMo file, which goes through `import` and `search`. The recall rows ask 77 model-labelled\n" +
			"queries, as written and with two letters swapped in every long word.",
		rows: []row{
			{what: "LoCoMo, pair recall@10", bench: "LoCoMo", figure: figure{metric: "pair-recall@10", unit: "%"}, aim: aim{least: 82}},
			{what: "LoCoMo, pair recall@5", bench: "LoCoMo", figure: figure{metric: "pair-recall@5", unit: "%"}},
			{what: "The right memory is recalled", bench: "MemoryRecall/words", figure: figure{metric: "%recalled", unit: "%"}},
			{what: "It comes first", bench: "MemoryRecall/words", figure: figure{metric: "%first", unit: "%"}},
			{what: "It comes first, with `local-hash`", bench: "MemoryRecall/local-hash", figure: figure{metric: "%first", unit: "%"}},
			{what: "It comes first, with typos", bench: "MemoryRecall/typos/words", figure: figure{metric: "%first", unit: "%"}},
			{what: "It comes first, with typos and `local-hash`", bench: "MemoryRecall/typos/local-hash",
				figure: figure{metric: "%first", unit: "%"}},
		},
	},
}
