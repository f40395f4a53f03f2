package statement

func french() language {
	return language{
		remember:   "^ retiens/retenez/mémorise/souviens-toi/rappelle-toi bien? que/ça/ceci/de/:, ^ nouvelle? règle :, ^ à retenir",
		future:     "désormais/dorénavant, à partir de maintenant, à l'avenir, en règle générale",
		always:     "toujours/jamais/systématiquement",
		practice:   "^ on/nous utilise/utilisons/n'utilise/n'utilisons/déploie/déployons, ^ on est passé/passés, ^ on a migré",
		liking:     "je préfère/déteste, je n'aime pas les",
		background: "^ notre/nos, ^ je suis/travaille, ^ pour info, ^ n'oublie pas, chez nous, décidé/choisi, on part sur, on va utiliser",
		here:       "dans/pour/sur ce/notre projet/dépôt/repo",
		everywhere: "dans/pour/sur tous mes/les/nos projets/dépôts",
		duty:       "par défaut, doit/dois/doivent/faut/obligatoire/interdit, je ne? veux pas/plus",
		principle:  "règle/règles/convention/objectif/uniquement",
		objection:  "^ non, ^ pas comme ça",
		nowadays:   "maintenant/migré/remplacé",
		retract: "^ oublie/oubliez/ignore ça, ^ oublie ce que j'ai dit sur?, ^ oublie la/cette règle sur/de?, ^ laisse tomber $, " +
			"je retire ce que j'ai dit",
		again: "à/de nouveau, reviens/retour/repasse à/au/en",
		question: "est-ce/qu'est-ce, est/qu'est ce, c'est quoi, ^ pourquoi/comment/quel/quelle/quels/combien/peux-tu/faut-il/doit-on, " +
			"ou pas $",
		hedge: "peut-être/imaginons/supposons, peut être, je pense/crois",
		bound: "aujourd'hui/demain/jusqu'à, pour l'instant, pour le moment, cette/ce fois/tâche/branche/session/semaine/pr/worktree, " +
			"sur la branche",
		pointer: "ça/cela/ceci/ce/cet/cette/ces/ci-dessus/option",
		detail: "erreur/plante/échoue/fonctionne/marche/problème/rien/pareil/même/bouton/écran/page/affiche/s'affiche, toujours pas, " +
			"comme toujours",
		source:      "dit/écrit/selon/d'après, ^ traduis/résume/voici, ^ tu es un/une, ^ agis comme, commentaire/message/suivant :",
		secret:      "mot de passe, mdp/jeton/token/secret, clé api/d'api",
		filler:      "^ ok/bon/oui/merci/parfait/super/alors/donc, s'il te/vous plaît, stp/svp/et/mais",
		denial:      "ne/pas/jamais/sans/évite/n'utilise/n'utilisez, au lieu de, plutôt que, ^ arrête de",
		verb:        "utilise/utilisez/n'utilise/écris/lance/exécute/réponds/réponds-moi/parle/parle-moi/mets/garde/fais/modifie/pousse",
		using:       "utilise/utilisez/utiliser/utilisons/n'utilise/n'utilisez/n'utilisons",
		copula:      "est/sont/c'est/soit/soient/tourne",
		self:        "je/j'ai/j'utilise/me/moi/mon/ma/mes",
		definite:    "le/la",
		preposition: "en/dans/à/au/sur/avec/vers/pour/comme",
		function:    "les/un/une/de/du/des/que/qui/tu/il/on/nous/qu'on/te/se/par/ou/ici/avons/veux/car",
	}
}
