package statement

//nolint:misspell // The variants are misspelled on purpose.
var english = language{
	variants: "rember=remember remeber=remember remembr=remember allways=always alwyas=always foward=forward memorise=memorize",
	endings:  "ed ing ts ks ns ls es rs ds ps ws",
	phrases: [markerCount]string{
		remember: "^ do? remember/memorize that/this/-/:?, ^ always remember that?, and/also/please remember that, you to remember that/this?, " +
			"^ i/id want/need/like you to remember that/this?, ^ you should/must remember that?, ^ never forget that?, ^ make/take a? note that/:, ^ note to self, " +
			"for future reference, ^ note? for the future :, ^ note for later/the/next/future future/time/sessions? that?, " +
			"^ save/add/commit/store/put/keep this/that? to/in/into your? memory/memories that?, ^ save/store/note/keep this/that for later/next time?, " +
			"^ a/one/two/some? new/standing/house/general/ground/golden/permanent/hard/project/team rule/rules, " +
			"^ one/two/a/some/another? more/few? thing/things/something to remember, remember that/this/it $, ^ remember this for later/next/the time/future?",
		remind: "^ remember to?, ^ dont forget to/that?, ^ do not forget to/that?, ^ keep/bear in mind that?, to keep in mind",
		future: "from now/here on/onward/onwards/forward out?, from now one, form now on, from now $, ^ from now, from this/today point? on/forward/onwards, " +
			"going/moving forward/forwards, henceforth, as a general? rule/principle/habit/policy, make it a habit/rule to?, " +
			"in/for all? future sessions/chats/conversations/work/tasks, for all future, in every/all session/sessions, starting now/today, by default always",
		nextTime: "in the? future, for the future, for? next time, in general, as a general thing, every/each/any time you, whenever you, ever again",
		always: "always, never, ever, at all times, under no circumstances, every/each/any commit/push/pr/release/change/reply/answer/merge, " +
			"every/each time, ^ only use, ^ you should/must always/never, ^ make/be sure to/you/that you? always/never, ^ i want/need you to always/never, " +
			"unless/until i explicitly? ask/say/tell/approve, unless asked/told, without asking/checking, without my permission/approval/ok",
		practice: "^ we only/all/now? use, ^ i always/never/only use, ^ we dont use/do/allow/support/commit/write, ^ we do not use/allow/support, " +
			"^ we always/never/only, ^ we no longer, ^ were using/on/off, ^ we are using/on, " +
			"^ we deploy/run/target/support/host/store/write/keep/follow/say/call/ship/release/format/build/test/squash/rebase/treat/version, " +
			"^ we/weve have? switched/moved/migrated/upgraded/replaced/dropped/renamed/changed/raised/lowered/bumped, ^ the/this/our repo/project/codebase/team uses, ^ were not using, ^ we stopped using, " +
			"^ this/our repo/project is now? on/using",
		liking: "i/we really/generally/usually/always/much/strongly? prefer, i really? hate/dislike, i cant stand, not a big? fan of, my preference, " +
			"^ prefer/prefers, i never want, i always want, how i like/work, i tend to, i like it when",
		wish: "id/would rather/prefer, i really? like/love, i really? dont like/want, i do not like/want, we dont want/need, no need to, ^ you dont need/have to, important to me, " +
			"i would? only want, should ask/use/always/never, when you",
		decision: "decided, we/weve have? agreed/chose/picked/settled/voted/standardized, settled/standardized/standardised on, sticking with, were going with, we went with, ended up, decision, consensus, " +
			"were migrating/switching/moving/dropping/keeping/staying, we will use, well use, we want to use, lets use/standardize/keep, lets go/stick with, it is :",
		self: "^ our, is our, owns/maintains, ^ im a/an/the, i am a/an/on, ^ im on/new/using/colorblind/colourblind, im learning, im not a/an/very, i work/develop/maintain, ^ i use/switched, my name/names/machine/laptop/os/shell/editor/team, call me, " +
			"were a/prototyping, were just prototyping, ^ this is not? a/an * *? project/app/repo, is/its just/only? a prototype/poc/monorepo/hobby, our users/team/customers, ill * * myself, ill * * * myself",
		ruleFile: "add/write/make/create me? a/an *? rule (that/to/for/which/about/so), in/to/update/extend the? agents.md/claude.md/.cursorrules",
		aside:    "^ fyi/fwiw, ^ a? reminder that, ^ btw, ^ by the way, ^ heads up, ^ just? so you know, ^ for the record, ^ for context, ^ note that, ^ add/write to/in * that, ^ note/update/correction/important/reminder/rule/rules/convention/conventions :",
		here: "in/for/across/throughout this/our/the whole/entire? repo/repository/project/codebase/team/monorepo, around here, " +
			"^ this/our repo/project/codebase/team (uses), ^ rule/rules/convention/conventions :",
		everywhere: "in/for/across/on all of? my/our/the? projects/repos/repositories, in/for/on every/any project/repo/repository, that goes for all my? projects/repos",
		duty:       "by default, must, should, shouldnt, shall, has/have/needs/need to, needs/need a/an/the, requires, required, mandatory, off limits, not allowed, forbidden, convention, standard",
		generic:    "all, every, any, anything, everything, everywhere, anywhere, nobody, only",
		occasion:   "before, after, when, whenever, unless, if, while",
		reproach:   "you keep, keeps saying/doing/adding/using, ^ you always, ^ you need/have to, i/ive have? already? told you, how many times, ^ stop, ^ quit, you used/added * again, ^ you used",

		objection: "^ no/nope/nah/wrong/noo/nooo $, ^ no/nah/noo/nooo (no/use/we/i/dont/do/always/never/just/please/run/not), ^ nope, ^ i said, ^ i/ive have? already? told you to?, ^ not like that, ^ thats wrong, ^ again :/-, ^ wrong again, " +
			"^ actually -? (use)",
		changed: "switched, moved, migrated, upgraded, replaced, renamed, changed, bumped, raised, lowered, took over, got rid of, went up/down, " +
			"instead $, migrating, switching",
		nowadays: "now, these days, nowadays, anymore, any more",
		dropped:  "no longer, ^ stop/quit using?, you can stop using?, ^ no more, any more, stopped using, we/weve/i have? dropped, were off, switched/moved/migrated/migrating/switching/changed/upgraded away? from, we replaced, anymore",
		retract: "scratch/scrap/strike that, ^ forget/disregard/ignore that/it $, ^ forget/disregard/ignore what i just? said/told you? about/earlier/before?, " +
			"^ forget/disregard/ignore/drop/remove/undo/cancel/scrap that/the/my last/previous/earlier? rule/instruction/preference about/on?, ^ forget that, " +
			"i take that/it back, that/this rule? no longer applies/holds, that/this rule? doesnt apply anymore, rule no longer applies/holds, " +
			"^ forget/disregard/ignore/drop/remove/cancel/scrap that/the/my * *? *? rule $, i/ive changed my mind about/on/$, ^ dont remember that, ^ unlearn, " +
			"^ forget/disregard/ignore my/the last/previous message/prompt $, ^ forget that? i said/asked that/to?, " +
			"^ forget about the * thing/rule $, ^ remove/delete that/it from your? memory, ^ thats not true anymore, ^ never mind that/the/my rule about/on?",
		dismiss:  "^ never mind that? $, ^ nevermind/nvm $, ^ cancel that $, ^ dont do that anymore $, ^ stop doing that $",
		allow:    "you can/may, feel free to, is/are/its fine/ok/okay/allowed",
		again:    "again, back to",
		additive: "we also, also use/owns/runs, as well, too $, in addition",

		question: "^ what/whats/why/how/hows/where/wheres/who/whos, ^ which one/of/is/do, ^ which * *? do/does/should/is/are, ^ when do/does/did/is/are/should/will/can, " +
			"^ do/dont/did/didnt/have/can/could/would/will/shall/must/wont/cant i/we, ^ do/dont/have/havent/will you, ^ is/isnt/are/arent/does/doesnt/did/should/shouldnt/was, " +
			"^ can/could/would/will/has it/this/that/the/there, wonder, wondering, whether, any idea/ideas/reason, ^ right/correct $, or not/what $, " +
			"remember what/when/how/why/where/if/which/back, tell me why/how/what/if, remember that * *? we/you/i had/did/made/fixed/wrote/saw/found/discussed, ^ explain, ^ remind me, or do/should we/i, dont we $, right $, " +
			"remember yesterday/yesterdays, remember the/that time/day",
		request: "can/could/would you please?",
		hedge: "maybe, perhaps, might, probably, i dont? think/guess/believe/suppose, not sure, ^ suppose/imagine/hypothetically/pretend/assume, lets say, what if, " +
			"if we/i used/were/had/switched/said/told, was going to, we could, we may, i should, i have to",
		bound: "today, todays, tonight, tomorrow, for now, right now, at the moment, for the moment, for the time being, temporarily, temporary, yet, this once, " +
			"this one? time/week/morning/afternoon/sprint/task/pr/ticket/issue/session/chat/conversation/branch/worktree/commit/run/turn/change/fix/bug/feature/refactor/checkout/clone/weekend/evening/demo/experiment/spike/migration/release/review, " +
			"for this $, for this one, the current task/branch/worktree/session, the rest of, until/till then/further/next/we/this/the/monday/tuesday/wednesday/thursday/friday/saturday/sunday, " +
			"on/for/in the/my * branch/worktree, on branch, in worktree, while youre/were/im/we, while i, is down, reply/respond/answer with just/only/exactly, nothing else, " +
			"until/till/while * *? is/are/gets/lands/ships/ends, during the/this/our, for the next, for a while/bit/sec/second/minute/moment, in this case, " +
			"for the demo/hackathon/spike, my branch/worktree, we/you/i still have/need to, need/have to finish, were working on, the goal is",
		pointer: "it, its, this, these, those, them, that $, ^ that/thats, do that, above/below $, attached, option, the/your first/second/last/other/same/version, there $, you/we just, " +
			"that error/warning/file/test/one",
		purpose:  "so that/we/i/it/they, because, since, otherwise, in case",
		reaction: "^ thoughts/agree $, is that/this right/true/correct, do you agree, the above, is that/this still/even accurate/true, make this sound, ^ wdyt, what do you make of, is he/she right, are they right, does that sound right",
		role: "^ you are a/an/the, ^ youre a/an, ^ you are * for, ^ you own the, ^ you are * * agent/assistant, ^ your task/job/role is, ^ act as, ^ this session is being continued, ^ base directory for this skill, " +
			"^ you are * $",

		filler: "^ or/ok/okay/k/so/also/oh/ah/hey/hi/well/yes/yeah/yep/great/good/cool/nice/perfect/thanks/actually/hmm/ugh/wait/alright/sorry/just/then, " +
			"^ thank you, ^ one more thing, ^ do me a favor/favour and, please, pls, plz, thanks $",
		negation:    "not, no, never, instead of, rather than, over, without, isnt, arent, cant, doesnt, shouldnt, hate, dislike, cant stand",
		prohibition: "dont, do not, ^ avoid/stop/quit/skip, you do dont, ^ no more?",
		using:       "use, uses, using, go with, stick with/to, switch to",
		copula:      "is, are, be, its, been, runs/run/live/lives/listens/goes/go/belong/belongs/stay/stays/deploys/stored/kept/done on/in/at/under/to/with/for/as, means, targets, refers to, requires, uses",
		speaker:     "i/im/id/ive/ill/me/my/we/were/weve/our/us/lets",
		definite:    "the",
		preposition: "in, on, at, to, into, from, with, by, against, under, through, via, off",
		scoping:     "for, as",
		conjunction: "and, but",
		function: "a, an, of, or, you, your, they, that, was, has, have, had, do, does, will, would, can, " +
			"so, than, then, there, here, about, just, really, very, also, some, up, out, like, want, rule, gonna, more, always, never, ever, make sure, last week/month/sprint",

		verb: "use, run, write, keep, put, ask, prefer, follow, name, prefix, answer, reply, respond, speak, talk, commit, push, sign, squash, rebase, " +
			"store, indent, format, wrap, pin, mock, be, give me, show me, tell me, go with, stick with/to, include, embed, seed, ping, bring, do, have, " +
			"always/never/ever edit/modify/touch/change/delete/remove/add/update/check/read/merge/amend/force-push/deploy/install/skip/disable/test/lint/build/start/restart/log/print/hardcode/explain/get/create/make",
		task: "^ add/fix/create/implement/build/update/change/remove/delete/rename/move/refactor/review/check/look/read/find/search/investigate/debug/" +
			"generate/convert/replace/try/start/continue/finish/redo/revert/undo/install/deploy/open/help/see/go/get/set/show/list/test/analyze/clean/lets, " +
			"^ make/write/run/commit/push a/an/the/it/this/that/these/me",
		style: "commit/error messages, conventional commits, commits, prs, pull requests, emoji/emojis, tabs, semicolons, indentation, docstrings, " +
			"branch/variable/function/file names, trailers, em dashes, spelling, camelcase, snake_case, kebab-case, replies, answers, explanations, " +
			"type hints/annotations, default/named exports, single/double quotes, code comments, add/write/adding comments, line length, functions, backward/backwards compatibility, " +
			"branches, feature branch",
		feature: "button/buttons/click/clicks/clicked/clicking/screen/page/modal/sidebar/menu/card/cards/icon/spinner/dropdown/tab/popup/banner/redirect/dialog/header/footer, " +
			"display/displayed/visible/hide/hidden/render/scroll/hover/animation/font/color/colour/text/size/widget/width/height/padding/row/rows, show/shows the/a, the user",
		trouble: "fails/failed/failing/crashes/crashed/broken/wrong/still/bug/stuck/hangs/empty/blank/missing/weird, an/the/this/same/new error/errors/issue/problem, " +
			"not/isnt/doesnt working/work, seen/saw/got/heard/know/knew/thought/said/did/forget/mind/seems/looks/see, always/never get/gets a/an/this/that/the, takes/take too, end/ends up, too much/many, nothing happens",
		source: "docs/they/people say, thinks/complains/insists/says/said/wrote/writes/suggests/suggested/claims/recommends/replied/commented/reads/states, told me/us, according to, " +
			"^ dear, ^ hi/hello/hey team/all/everyone/folks, ^ translate/proofread/summarize/summarise/rewrite/rephrase/triage, ^ here/heres is/are? the/a/an/my/what/their/his/her/some, pasted/pasting/forwarded/copied, " +
			"from a/an/the/our *? customer/client/chat/ticket/email/reviewer/thread/slack/issue/docs/readme/wiki/blog/article, " +
			"comment/comments/review/feedback/email/message/ticket/issue/report/post/prompt/text/output/log/readme/quote/example/this/following/below :, " +
			"from * :",
		secret: "password/passwd/passphrase/passcode/pwd/pw/token/secret/credentials/creds/apikey/bearer, user/username * -? and? pass, api/access/private/license key, pin is, login is/with",
		tongue: "english/german/spanish/french/portuguese/chinese/japanese/italian/dutch/russian/korean/polish",
		idiom: "as always, before/after/keep/are/is/were/not moving/going forward, moving/going forward with, than never, remember me, almost always/never, not always, on/in/for the main/master/default/release/develop/trunk branch, " +
			"as/like i said, i wrote, you said/wrote, the right, on right, that/which/it always/never, ^ stop the/it/that, ^ stop $, " +
			"when/once youre/you are? done/finished, prefer not to, this is a/an, prefer/like it when",
	},
}
