package statement

//nolint:misspell // Common typing errors count too.
func english() language {
	return language{
		remember: "^ remember/rember/remeber/memorize that/this/-/:, and/also/please remember that, " +
			"^ i/id want/need/like you to remember that?, ^ never forget that?, ^ make/take a? note that/:, for future reference, " +
			"^ save/add this/that? to your? memory, ^ a/one/two? new/standing/house/ground rule/rules, thing/things to remember, " +
			"^ remember that/this/it $, and/so remember that/this/it $, remember that/this for later/next time?, make this/that as? a rule $",
		remind: "^ remember/rember/remeber/remembr to?, ^ dont forget to/that?, keep/bear in mind that?",
		future: "from/form now/here on/onwards out?, going/moving forward, henceforth, as a general? rule/principle, ^ in/for the? future, " +
			"for future sessions",
		always: "always/allways/never/ever, under no circumstances, every/each time, whenever (you), ^ next time, " +
			"unless/until i explicitly? ask/say/tell/approve, without asking",
		practice: "^ we only/all/now? use, ^ i always/never/only (use), ^ we (always/never/only/no), ^ we dont (use/do/allow), " +
			"^ were not? using, ^ we are not? using, " +
			"^ we (deploy/run/target/support/host/store/write/keep/follow/say/ship/release/format/squash/treat/stopped), ^ were on/off, " +
			"^ we/weve have? (switched/moved/migrated/upgraded/replaced/dropped/renamed/changed/raised/lowered), " +
			"^ this/our repo/project/team uses, ^ this repo/project (is)",
		liking: "i/we really/generally/usually/always/much? prefer, i really? hate/dislike, i cant stand, not a fan of, my preference, " +
			"^ prefer/prefers, i never/always want",
		wish: "id/would rather/prefer, i/we really? dont like/want, i/we do not like/want, i really? like, i/we also? want, ^ you dont need to",
		decision: "i/we/weve/ive/team have/has? decided/settled/voted, ^ decided/decision, the * decision, we/weve have? agreed/chose/picked, " +
			"sticking/going/went/gone with, on purpose, ended up, were migrating/switching/moving, we/i will be? use/using, we should be using, " +
			"lets use, lets go/stick with, source of truth",
		background: "^ our, is our, owns/maintains, ^ im not? a/an/the/on/new/learning, i am not? a/an/on, i work/use, since im, " +
			"im (using/running/targeting), i am (using/running/targeting), my name/machine/laptop, call me, our users/team/customers, ^ fyi/fwiw, " +
			"^ heads up, so you know, ^ for context, ^ note that, ^ a? reminder that, i remind you, convention/conventions, tech stack, " +
			"for the record, ^ were a/an, for next time, ^ when you, habit, our/company/team policy, the/our standard",
		here:       "in/for/across/throughout this/our/the whole/entire? repo/repository/project/codebase/team, around here",
		everywhere: "in/for/across/on all of? my/our? projects/repos, in/for/on every/any project/repo, that goes for all my? projects/repos",
		duty:       "by default, must/should/shouldnt/requires/mandatory/forbidden/banned, has/have/needs to, off limits, not allowed",
		occasion:   "before/after/when/whenever/unless/if",
		reproach:   "you keep, ^ you always, i/ive have? already? told you, how many times, ^ stop/quit, you used/added * again",
		setup: "project/projects/repo/codebase/framework/frameworks/library/libraries/stack/environment/production/team/root/documentation, " +
			"windows/linux/mac/macos/wsl/docker, best practice/practices",
		style: "commit/error messages, commits/prs/branches/emoji/emojis/tabs/semicolons/indentation/docstrings/comments/spelling/naming, " +
			"pull requests, branch/variable/function/file names, replies/answers/explanations, type hints, default/named exports, " +
			"single/double quotes, line length, backward/backwards compatibility, tdd, in english/german/spanish/french/chinese/japanese",

		objection: "^ no/nope/nah/wrong $, ^ no/nope/nah/actually (use/we/i/dont/always/never/just/please/run), ^ i said, ^ not like that",
		changed: "switched/moved/migrated/upgraded/replaced/renamed/changed/bumped/raised/lowered/migrating/switching, took over, " +
			"got rid of, instead $",
		nowadays: "now/nowadays, these days",
		dropped: "no longer, ^ stop/quit using?, ^ no more, anymore, stopped using, we/weve/i dropped, were off, " +
			"switched/moved/migrated/migrating/switching/changed/upgraded away? from",
		retract: "scratch/scrap/strike that, ^ forget/disregard/ignore that/it $, ^ forget/disregard/ignore what i just? said about/earlier?, " +
			"^ forget/disregard/ignore/drop/remove/cancel that/the/my last/previous? rule/instruction about/on?, ^ forget that, " +
			"i take that/it back, ^ forget/ignore/drop/remove about? that/the/my * *? rule $, that/this rule? no longer applies, ^ never mind $, " +
			"^ nevermind/nvm $, i/ive changed my mind about/on, ^ dont remember that",
		again:    "again, back to, ^ you can (use)",
		additive: "also use/owns/runs, as well, too $, in addition",

		question: "^ what/whats/why/how/hows/where/wheres/who/whos/which/explain, ^ when do/does/did/is/are/should/will/can, " +
			"^ do/dont/did/didnt/have/can/could/would/will/shall/must/cant i/we, ^ do/dont/have/will you, " +
			"^ is/isnt/are/arent/does/doesnt/did/should/shouldnt/was, ^ can/could/would/will/has it/this/that/the/there, " +
			"wonder/wondering/whether, any idea/ideas, right $, ^ correct $, or not/what $, remember what/when/how/why/where/if, " +
			"tell me why/how/what/if, ^ remind me, dont we $, remember that * *? we/you/i had/did/made/fixed/saw/found/discussed",
		request: "can/could/would you please?",
		hedge: "maybe/perhaps/might/probably, i dont? think/guess, not sure, ^ suppose/imagine/pretend/assume, lets say, we could, " +
			"if we used/were/had",
		bound: "today/todays/tonight/tomorrow/temporarily/temporary/yet, for/right now, at/for the moment, for the time being, this once, " +
			"is down, this one? time/week/morning/afternoon/sprint/task/pr/ticket/issue/session/chat/conversation/branch/worktree/commit/run, " +
			"this change/fix/bug/feature/refactor/case/demo/experiment/migration/release/review, for this one? $, the rest of, for the next, " +
			"current/my task/branch/worktree/session, on/for/in the/my * branch/worktree, on branch, until/till/while/during, " +
			"reply/respond/answer with just/only/exactly, nothing/anything else, for a while/bit, before we finish, when/once you/youre are? done",
		pointer: "it/its/this/these/those/them/option/attached, that/there/above/below $, ^ that/thats, do that, that error/file/test/one, " +
			"the/your first/second/last/other/same",
		task: "^ add/fix/create/implement/build/update/change/remove/delete/rename/move/refactor/review/check/look/read/find/search/lets, " +
			"^ debug/investigate/generate/convert/replace/try/start/continue/revert/install/deploy/open/help/get/set/show/list/test/clean, " +
			"^ analyze/analyse/verify/revise/consider, ^ lets? use the/a/an/some? *? skill/agent/agents/subagents, ^ i also? want to, " +
			"^ make/write/run/commit/push (a/an/the/it/this/that/these/me)",
		feature: "button/buttons/click/clicks/clicking/screen/page/modal/sidebar/menu/card/cards/icon/spinner/dropdown/tab/popup/banner, " +
			"dialog/display/displayed/visible/hide/hidden/render/scroll/hover/font/color/text/widget/width/height/row/rows, show/shows (the/a)",
		trouble: "fails/failed/failing/crashes/broken/wrong/still/bug/stuck/hangs/empty/missing/worked/seen/saw/got/mind/forget/seems/looks, " +
			"an/the/this/same/following error/errors/issue/problem, not/isnt/doesnt working/work, dont/cant/not see/seeing",
		source: "docs/they/people say, thinks/says/said/wrote/writes/suggests/suggested/claims/recommends/replied/commented, told me/us, " +
			"according to, ^ dear, ^ translate/proofread/summarize/summarise/rewrite/rephrase/triage, " +
			"^ here/heres is/are? the/a/an/my/what/their/some, pasted/forwarded/copied, " +
			"from a/an/the/our *? customer/client/chat/ticket/email/reviewer/thread/slack/issue/docs/readme, from * :, " +
			"comment/comments/review/feedback/email/message/ticket/issue/report/post/prompt/text/output/log/example/this/following/below :",
		reaction: "^ thoughts $, is that/this right/true/correct, do you agree, the above, make this sound, does that sound right",
		role: "^ you are a/an/the, ^ youre a/an, ^ you are * $, ^ your task/job/role is, ^ act as, ^ this session is being continued, " +
			"^ base directory for this skill",
		secret: "password/passwd/passphrase/passcode/pwd/pw/token/secret/credentials/creds/apikey/bearer, api/access/private/license key, " +
			"pin/login/pass (is), and pass",

		filler: "^ ok/okay/so/also/oh/hey/hi/well/yes/yeah/yep/great/good/cool/nice/perfect/thanks/actually/hmm/ugh/wait/sorry/just/then/btw, " +
			"^ thank you, ^ i want/need you to, ^ by the way, ^ note/update/correction/important/reminder :, and/but/please/pls",
		negation:    "not/no/never/over/without/isnt/arent/cant/didnt/doesnt/shouldnt/hate/dislike, instead of, rather than",
		prohibition: "dont, do not, ^ avoid/stop/quit/skip/no",
		command:     "always/allways/never/ever/dont/not/no/avoid/stop/quit/skip",
		verb: "use/run/write/keep/put/ask/prefer/follow/name/prefix/answer/reply/respond/speak/commit/push/sign/squash/rebase/store/indent, " +
			"format/wrap/pin/mock/include, give/tell me, go/stick with/to, " +
			"always/never/ever edit/touch/change/delete/add/update/check/read/merge/deploy/install/open/skip/test/lint/verify/build/create/make",
		using: "use/uses/using, go with, stick with/to, switch to",
		copula: "is/are/be/its/been/means/targets/requires/uses, " +
			"runs/run/live/lives/listens/goes/belong/stored/kept/done on/in/at/under/to/with",
		self:        "i/im/id/ive/ill/me/my/mine/myself",
		definite:    "the",
		preposition: "in/on/at/to/into/from/with/by/against/under/through/via/off",
		scoping:     "for/as",
		reason:      "because/since",
		function: "a/an/of/or/you/your/they/that/was/has/have/had/do/does/will/would/can/so/than/then/there/here/about/just/really/very/also, " +
			"we/were/weve/our/us/lets/some/up/out/like/want/rule/more, make sure, last week/month/sprint, all/every/any/everything/only",
		idiom: "as always, before/keep/are/not going/moving forward, almost/not always, than never, remember me, " +
			"on/in/for the main/master/default/release/develop/trunk branch, the/on right, as/like i said, i/you wrote, you said, " +
			"prefer not to, use case/cases, this is a/an, ^ stop the/it/that, which always/never",
	}
}
