package statement

//nolint:misspell // Common typing errors count too.
var english = language{
	{remember, "^ remember/rember/remeber/memorize that/this/,/:, ^ remember (we/i/im/our/were), and/also/please remember that, " +
		"^ remember it $, ^ i want/need you to remember that?, ^ make/take a? note of? that/:, ^ for future reference, ^ a/our? rule here? :, " +
		"^ save/add/commit this/that? to your? memory to/that?, ^ a/one/two? new/standing/house/ground/team/general/permanent rule/rules, " +
		"remember that/this? for later/next time? that?, thing/things/something to remember, worth remembering $, " +
		"make this/that/it a rule/habit to?, ^ make? a? note for the? future/later/next time?"},
	{remind, "^ remember/rember/remeber/remembr to?, ^ dont forget to/that?, keep/bear that/this? in mind that?"},
	{future, "from/form now on/onwards?, from here/today on/onwards out?, from this point on/forward, going/moving forward, henceforth, " +
		"^ starting now/today, ^ in the? future, ^ for the future, as a general/standing? rule/principle, " +
		"for/in all? future/later sessions/work/replies"},
	{always, "always/allways/alwasy/never/ever, every/each time $, before/after every/each, whenever (you), next time, unless i ask/say, " +
		"under no circumstances"},
	{practice, "^ we only/all/now? use, ^ we (always/never/only/no/deploy/run/target/support/host/store/write/keep/follow/release/manage), " +
		"^ were on/off/using, ^ we are not? using, ^ we dont (use/do/allow/add/support), ^ this/our repo/project/team uses, " +
		"^ we/weve have? (switched/moved/migrated/upgraded/replaced/dropped)"},
	{liking, "i/we really/generally/usually/always/much? prefer/favour/favor, ^ prefer/prefers, i tend to, i really? hate/dislike, " +
		"i love it when, not a fan of, my preference"},
	{wish, "id/would much? rather/prefer, i/we really? dont like/want/care, i/we do not like/want, ^ you dont need/have to"},
	{decision, "i/we/weve/ive/team have/has? decided/settled/agreed/voted/chose/picked/opted/standardized/standardised to?, been decided, " +
		"^ decided/decision, ended up, ruled out, sticking/going/went/gone with, were migrating/switching/moving/dropping/keeping/staying, " +
		"i/we will be? use/using, lets use, source of truth"},
	{background, "^ our, is our, owns, is/are hosted, ^ im/were not? a/an/on/new, i am not? a/an/on/new/using/running, im using/running, " +
		"i work/use, my name/editor/shell, ^ fyi, so you know, ^ note that, ^ when you, ^ update/correction :, ^ every, myself $, in general, " +
		"rule/rules/guideline/directive/principle/standard/standards/convention/goal/intention/intended/prioritize/claude.md/agents.md, " +
		"generally/anywhere/everywhere, ask/confirm with? me, ^ this is not (a/an), is/its better, tech stack, backward/backwards compatibility"},
	{here, "in/for/across/throughout this/our/the whole/entire? repo/repository/project/codebase/team, around here"},
	{everywhere, "in/for/across/on all of? my/our? projects/repos, in/for/on every/any project/repo, that goes for all my? projects/repos"},
	{duty, "must/should/shouldnt/requires/mandatory/forbidden, has/have/needs to, you need to, ^ keep, make/be sure, by default, off limits"},
	{occasion, "before/after/when/whenever/unless/if"},
	{setup, "project/projects/repo/codebase/framework/library/stack/environment/production/staging/root/documentation/docs/tests/testing, " +
		"windows/linux/mac/macos/wsl/docker/server/database/db/cloud/deployment/hosted/ci/ssh/machine/local/installed/port/secrets"},
	{style, "commits/prs/emoji/emojis/tabs/semicolons/indentation/docstrings/naming/replies/answers/tdd, commit/error messages, type hints, " +
		"pull requests, branch/variable/function/file names, default/named exports, in english/german/spanish/french/chinese/japanese"},

	{objection, "^ no/nope/nah/wrong $, ^ no/nope/nah/actually (no/use/we/i/dont/always/never/just/please/run), ^ i said/meant, ^ wrong * $"},
	{changed, "switched/moved/migrated/upgraded/replaced/renamed/changed/reversed/swapped/bumped/raised/lowered/ported/migrating/switching, " +
		"went up/down to, took over, got rid of, as of, instead $, ive? changed my mind $, change of plan/plans/policy, plans changed, " +
		"out of date"},
	{nowadays, "now/nowadays/lately, these days"},
	{dropped, "no longer, ^ you? can? stop/quit using?, ^ no more, anymore, any more/longer $, stopped using, we/weve/i dropped/ditched, " +
		"were off, switched/moved/migrated/migrating/switching/changed/upgraded away? from"},
	{retract, "scratch/scrap/strike that last? one/rule/instruction?, ^ forget/disregard/ignore/undo/cancel that/it rule? $, ^ forget that, " +
		"^ forget i said that/it, i take that/it back, ^ forget/disregard/ignore what i just? said/told you? about/earlier?, " +
		"^ forget/ignore/drop/remove about? that/the/my * *? rule $, ^ never mind that? rule? $, ^ nevermind/nvm $, thats/is no longer true, " +
		"^ forget/disregard/ignore/drop/remove/delete/cancel that/the/my last/previous/earlier? rule/instruction/memory about/on?, " +
		"rule? no longer applies, rule? doesnt apply anymore/any more?, i/ive changed my mind about/on, ^ lets not do that, " +
		"^ i didnt mean that/it $, ^ dont/stop remember/remembering that thing?, ^ forget/disregard/ignore the/my last/previous message"},
	{again, "again, back to, ^ you can (use), ^ you can *? *? *? again"},
	{additive, "also use/owns/runs, as well, too $, in addition"},

	{question, "^ what/whats/why/how/hows/where/wheres/who/whos/which/explain, ^ when do/does/did/is/are/should/will/can, any idea/ideas, " +
		"^ do/dont/did/didnt/have/can/could/would/will/shall/must/cant i/we, ^ do/dont/have/will you, wonder/wondering/whether, right $, " +
		"^ is/isnt/are/arent/does/doesnt/did/should/shouldnt/was, ^ can/could/would/will/has it/this/that/the/there, ^ correct $, dont we $, " +
		"or not/what $, or did/do/am/is/are i/we/it/that, remember what/when/how/why/where/if, tell me why/how/what/if, ^ remind me, " +
		"remember that? *? *? we/you/i had/did/made/fixed/saw/found/discussed"},
	{request, "can/could/would you please?"},
	{hedge, "maybe/perhaps/might/probably, i guess, i dont think, not sure, ^ suppose/imagine/pretend/assume, lets say, we could, " +
		"would be good/nice/great, if we used/were/had, i/cant/dont remember"},
	{bound, "today/todays/tonight/tomorrow/temporarily/temporary/yet, for/right now, at/for the moment, for the time being, this once, " +
		"is down, this one? time/week/morning/afternoon/sprint/task/pr/ticket/issue/session/chat/conversation/branch/worktree/commit/run, " +
		"this change/fix/bug/feature/refactor/case/demo/experiment/migration/release/review/hotfix/patch/spike, for this one? $, the rest of, " +
		"your/my next message/reply/answer, for the next, current/my task/branch/worktree/session, on/for/in the/my * branch/worktree, " +
		"on branch, until/till/while/during, remember that? i/we need to, reply/respond/answer with just/only/exactly, nothing/anything else, " +
		"for a while/bit, for/on ticket/story, before we finish, when/once you/youre are? done"},
	{pointer, "it/its/this/these/those/them/option/attached, that/there/above/below $, ^ that/thats, do that, that error/file/test/one, " +
		"the/your first/second/last/other/same"},
	{task, "^ add/fix/create/implement/build/update/change/remove/delete/rename/move/refactor/review/check/look/read/find/search/lets, " +
		"^ debug/investigate/generate/convert/replace/try/start/continue/revert/install/deploy/open/help/get/set/show/list/test/clean, " +
		"^ analyze/analyse/verify/revise/consider, ^ lets? use the/a/an/some? *? skill/agent/agents/subagents, " +
		"^ make/write/run/commit/push (a/an/the/it/this/that/these/me)"},
	{passing, "was/did/didnt/had/added/ran/tried/again/last/current/next/first/step/phase/similar/user, i/we need to, id like to"},
	{detail, "button/buttons/click/clicks/clicking/screen/page/modal/sidebar/menu/card/cards/icon/spinner/dropdown/tab/popup/banner, " +
		"dialog/display/displayed/visible/hide/hidden/render/scroll/hover/font/color/widget/width/height/row/rows, show/shows (the/a), " +
		"fails/failed/failing/crashes/broken/wrong/still/bug/stuck/hangs/empty/missing/worked/seen/saw/got/forget/seem/seems/looks, " +
		"an/the/this/same/following error/errors/issue/problem, not/isnt/doesnt working/work, dont/cant/not see/seeing, you used/added, " +
		"^ you are, ^ i/ive found/fixed/figured/solved/got"},
	{source, "docs/they/people say, thinks/says/said/wrote/writes/suggests/suggested/claims/recommends/replied/commented, ^ below is/are, " +
		"sent/shared/posted this, meeting notes/minutes, ^ transcript/minutes of, told me/us, according to, as follows, ^ dear, from * :, " +
		"^ translate/proofread/summarize/summarise/rewrite/rephrase/triage, ^ here/heres is/are? the/a/an/my/what/their/some, " +
		"pasted/forwarded/copied, from a/an/the/our *? customer/client/chat/ticket/email/reviewer/thread/slack/issue/docs/readme, " +
		"comment/comments/review/feedback/email/message/ticket/issue/report/post/prompt/text/output/log/example/this/following/below :"},
	{reaction, "^ thoughts $, is that/this right/true/correct, do you agree, the above, make this sound, draft/write a reply/response, " +
		"format/turn/put this/these as/into, does that sound right"},
	{role, "^ you are a/an/the, ^ youre a/an, ^ you are * $, ^ you are * * of, ^ your task/job/role is, ^ act as, " +
		"^ this session is being continued, ^ base directory for this skill"},
	{secret, "password/passwd/passphrase/passcode/pwd/pw/token/secret/credentials/creds/apikey/bearer, api/access/private/license key, " +
		"pin/login/pass (is), the/my/our pin, shared/test/admin/my login, wifi/door/access/unlock code/pass, and pass"},

	{filler, "^ ok/okay/so/also/oh/hey/hi/well/yes/yeah/yep/great/good/cool/nice/perfect/thanks/actually/hmm/ugh/wait/sorry/just/then, " +
		"^ thank you, ^ i want/need you to, by the way, ^ note/update/correction/important/reminder :, and/but/please/pls/btw, ^ i was wrong, " +
		"^ fyi/fwiw, ^ heads up, ^ for context, ^ on second thought/thoughts"},
	{negation, "not/no/never/over/without/isnt/arent/cant/didnt/doesnt/shouldnt/hate/dislike, instead of, rather than"},
	{prohibition, "dont, do not, ^ avoid/stop/quit/skip/no"},
	{command, "always/allways/alwasy/never/ever/dont/not/no/avoid/stop/quit/skip, ^ you should/must"},
	{verb, "use/run/write/keep/put/ask/prefer/follow/name/prefix/answer/reply/respond/speak/commit/push/sign/squash/rebase/store/indent, " +
		"format/wrap/pin/mock/include, give/tell/show me, go/stick with/to, always/never/ever call/pass/send/log/import/modify, " +
		"always/never/ever edit/touch/change/delete/add/update/check/read/merge/deploy/install/open/skip/test/lint/verify/build/create/make"},
	{using, "use/uses/using, go with, stick with/to, switch to"},
	{copula, "is/are/be/its/been/means/targets/requires/uses, written/handled with/by, " +
		"runs/run/live/lives/listens/goes/belong/stored/kept/done on/in/at/under/to/with/through"},
	{self, "i/im/id/ive/ill/me/my/mine/myself"},
	{team, "we/were/weve/our/us"},
	{definite, "the"},
	{preposition, "in/on/at/to/into/from/with/by/against/under/through/via/off"},
	{limit, "above/below/past/beyond/exceed, more/less/longer than"},
	{scoping, "for/as"},
	{reason, "because/since, you keep, ^ you always"},
	{function, "a/an/of/or/you/your/they/that/was/has/have/had/do/does/will/would/can/so/than/then/there/here/about/just/really/very/also, " +
		"thing/things/few/finally/recently/lets/some/up/out/like/want/need/more, last week/month/sprint, all/every/any/everything/only"},
	{idiom, "as always, before/keep/are/not going/moving forward, going/moving forward in/to/through, almost/not always, than/can never, " +
		"hours/days/weeks/minutes/months/years from now, remember me, secret manager/store, the/on right, as/like i said, i/you wrote, " +
		"on/in/for the main/master/default/release/develop/trunk branch, you/that said, prefer not to, use case/cases, ^ stop the/it/that, " +
		"which always/never, never mind, not right"},
}
