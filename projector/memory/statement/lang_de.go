package statement

//nolint:misspell // The words are German.
func german() language {
	return language{
		remember:   "^ merk/merke dir bitte? ,? das/dass?, ^ vergiss nie ,? dass?, ^ neue? regel :",
		future:     "ab jetzt/sofort/heute, von nun/jetzt an, künftig/zukünftig, in zukunft",
		always:     "immer/nie/niemals/stets",
		practice:   "^ wir nutzen/verwenden/benutzen/deployen/schreiben, nutzen/verwenden/benutzen wir, ^ wir sind auf/von",
		liking:     "ich bevorzuge/hasse/mag, lieber",
		background: "^ unser/unsere, ^ ich bin/arbeite, ^ übrigens, ^ denk/denke daran/dran, entschieden/beschlossen, wir bleiben bei, bei uns",
		here:       "in diesem/unserem projekt/repo",
		everywhere: "in/für allen/alle meinen/meine? projekten/projekte/repos, in jedem projekt",
		duty:       "muss/müssen/musst/soll/sollen/sollst/darf/dürfen/darfst/verboten",
		principle:  "regel/regeln/konvention/ziel/grundsätzlich/generell/überall",
		objection:  "^ nein/nee/falsch",
		nowadays:   "jetzt/inzwischen/umgestiegen/gewechselt/stattdessen",
		retract:    "^ vergiss/streich das/es wieder?, ^ vergiss ,? was ich gesagt habe, ^ vergiss die/diese regel zu/mit?, gilt nicht mehr",
		again:      "wieder, zurück zu/auf",
		question: "^ was/warum/wieso/wie/wo/wer/wann/welche/welcher/welches/ist/sind/gibt/sollen/sollten/müssen/haben/hast/kannst, " +
			"oder nicht? $",
		hedge:       "vielleicht/eventuell/angenommen, ich glaube/denke",
		bound:       "heute/morgen/vorerst/erstmal/diesmal/bis, noch nicht, diese/dieser/diesem/diesen aufgabe/woche/sitzung/branch/pr/worktree",
		pointer:     "es/dies/diese/dieser/dieses/diesen/oben, das $",
		detail:      "fehler/fehl/kaputt/funktioniert/problem/button/seite/angezeigt/anzeigen, immer noch/wieder, noch nie/immer, wie immer",
		source:      "sagt/sagte/schreibt/schrieb/laut, ^ übersetze, ^ du bist ein/eine, kommentar/nachricht/folgendes :",
		secret:      "passwort/kennwort/token/schlüssel/zugangsdaten",
		filler:      "^ ok/okay/gut/ja/danke/super/also/außerdem, bitte/und/aber",
		denial:      "nicht/nie/niemals/kein/keine/keinen/ohne/statt/anstatt/vermeide",
		verb:        "schreib/schreibe/antworte/sprich/führe/halte/frag/frage/mach/committe/pushe/lösche/ändere/nutze/verwende/benutze/nimm",
		finalVerb:   "verwenden/nutzen/benutzen/schreiben/pushen/committen/ausführen/antworten/fragen/ändern/löschen $",
		using:       "nutze/nutzen/verwende/verwenden/benutze/benutzen/nimm",
		copula:      "ist/sind/läuft/laufen/liegt/liegen",
		self:        "ich/mich/mir/mein/meine/meinem/meinen/meiner",
		definite:    "der/den/dem, ^ die/das",
		preposition: "in/im/auf/an/am/mit/zu/von/unter/für",
		function:    "die/das/ein/eine/einen/des/dass/du/dir/wir/uns/sich/haben/hat/wird/werden/oder/hier/noch/mal",
	}
}
