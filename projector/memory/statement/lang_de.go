package statement

//nolint:misspell // The words are German.
var german = language{
	phrases: [markerCount]string{
		remember:   "^ merk/merke dir bitte? das/dass?, ^ merk/merke dir bitte? - dass, ^ merken/merke :, ^ vergiss nie/niemals -? dass?, ^ neue? regel :, ^ notier/notiere dir",
		remind:     "^ denk/denke daran/dran -? dass?, ^ vergiss nicht -? dass?, ^ beachte -? dass?",
		future:     "ab jetzt/sofort/heute, von nun/jetzt an, künftig, zukünftig, in zukunft, grundsätzlich, fortan",
		nextTime:   "nächstes mal, beim nächsten mal, generell, jedes mal",
		always:     "immer, nie, niemals, stets",
		practice:   "^ wir nutzen/verwenden/benutzen/deployen/schreiben/arbeiten/setzen, nutzen/verwenden/benutzen wir, ^ wir sind auf/von",
		liking:     "ich bevorzuge/hasse, ich mag, lieber",
		wish:       "ich will/möchte kein/keine/nicht, nicht nötig",
		decision:   "entschieden, beschlossen, geeinigt, wir nehmen",
		self:       "^ unser/unsere, ^ ich bin, ich arbeite, ich heiße",
		aside:      "^ übrigens, ^ zur info, ^ hinweis/wichtig :",
		here:       "in/für diesem/dieses/unserem projekt/repo/repository, bei uns, ^ hier",
		everywhere: "in/für allen/alle meinen/meine/unseren? projekten/projekte/repos, in jedem projekt",
		duty:       "standardmäßig, muss/müssen/musst/soll/sollen/sollst/sollte/darf/dürfen/darfst, pflicht, verboten",
		generic:    "alle/alles/jede/jeder/jedes/jedem/nur",
		occasion:   "vor, nach, bevor, wenn",
		reproach:   "schon wieder, schon gesagt, ^ hör auf",

		objection: "^ nein/nee/falsch, ^ nicht so $",
		changed:   "umgestiegen/gewechselt/migriert/umgezogen/ersetzt/geändert/stattdessen",
		nowadays:  "jetzt, inzwischen, mittlerweile",
		dropped:   "nicht mehr, kein/keine * mehr, sind von",
		retract:   "^ vergiss/streich das/es wieder?, ^ vergiss -? was ich gesagt habe, ^ vergiss die regel zu/mit/über?, gilt nicht mehr, ich nehme das zurück",
		allow:     "du darfst/kannst",
		again:     "wieder, zurück zu/auf",
		additive:  "auch, zusätzlich",

		question: "^ was/warum/wieso/weshalb/wie/wo/wer/wann/welche/welcher/welches, ^ ist/sind/gibt/sollen/sollten/müssen/haben/hast/weißt, ^ oder $, ich frage mich, " +
			"^ nutzen/verwenden/benutzen/können/dürfen wir immer/nie/eigentlich/hier, oder nicht $",
		request: "^ kannst/könntest/würdest du",
		hedge:   "vielleicht, eventuell, ich glaube/denke, ^ angenommen, stell dir vor",
		bound: "heute, morgen, vorerst, erstmal, diesmal, vorübergehend, noch nicht, für jetzt, dieses mal, diese/dieser aufgabe/woche/sitzung/session, " +
			"diesem/diesen branch/pr/ticket/worktree, bis",
		pointer:  "es/dies/diese/dieser/dieses/diesen/oben/option, das $",
		purpose:  "damit, weil, sonst",
		reaction: "was meinst du, stimmt das",
		role:     "^ du bist ein/eine",

		filler:      "^ ok/okay/gut/ja/danke/super/also/ach/außerdem, bitte",
		negation:    "nicht, nie, niemals, kein/keine/keinen, ohne, statt, anstatt",
		prohibition: "^ kein/keine/keinen/nicht/vermeide, ^ hör auf",
		using:       "nutze/nutz/nutzen/verwende/verwenden/benutze/benutz/benutzen/nimm",
		copula:      "ist/sind/läuft/laufen/liegt/liegen",
		definite:    "der/den/dem",
		preposition: "in/im/auf/an/am/mit/zu/von/unter",
		scoping:     "für, als",
		conjunction: "und, aber",
		speaker:     "ich/mir/mich/wir/uns/unser/unsere",
		function:    "die/das/ein/eine/einen/des/dass/du/dir/sich/haben/hat/wird/werden/oder/hier/noch/mal/immer/stets",

		verb: "nutze/nutz/verwende/benutze/benutz/nimm/schreib/schreibe/antworte/sprich/führe/halte/frag/frage/mach/mache/committe/pushe/lass/lösche/ändere, " +
			"verwenden/nutzen/benutzen/schreiben/pushen/committen/ausführen/antworten/fragen $, ändern/bearbeiten/löschen/anfassen $",
		task:    "^ füge/behebe/erstelle/implementiere/entferne/prüfe/schau/analysiere/repariere/baue/aktualisiere",
		style:   "commit-nachrichten/commit-messages/commits/emojis/antworten/kommentare/erklärungen/tabs",
		feature: "button/knopf/seite/menü/bildschirm/klick/angezeigt/anzeigen",
		trouble: "fehler/fehl/stürzt/kaputt/funktioniert/problem, immer noch/wieder, noch nie/immer",
		source:  "sagt/sagte/schreibt/schrieb/laut, ^ übersetze, kommentar/nachricht/folgendes :",
		secret:  "passwort/kennwort/token/schlüssel/zugangsdaten",
		tongue:  "englisch/deutsch/spanisch/französisch",
		idiom:   "wie immer",
	},
}
