package statement

func portuguese() language {
	return language{
		remember: "^ lembre-se/lembre/lembra/memorize se? sempre? de? que/disso/:, ^ nova? regra :, ^ anote/anota que",
		future:   "a partir de agora/hoje, de agora em diante, daqui pra/para/em/por frente/diante, como regra geral?",
		always:   "sempre/nunca/jamais",
		practice: "^ aqui? nós? não/sempre/nunca/só? usamos/utilizamos/fazemos, ^ a gente não/sempre/nunca/só? usa, " +
			"^ migramos/mudamos/trocamos",
		liking: "prefiro/preferimos/odeio, gosto de",
		background: "^ o/a? nosso/nossa/nossos/nossas, ^ eu? sou, estou usando, ^ aliás, tenha em mente, vamos usar, " +
			"decidimos/escolhemos/combinamos/usaremos",
		here:       "neste/nesse projeto/repo/repositório",
		everywhere: "em/para todos os? meus/nossos? projetos/repositórios, em qualquer projeto",
		duty:       "por padrão, deve/devem/devemos/obrigatório/proibido, tem que, não quero",
		principle:  "regra/regras/padrão/convenção/objetivo",
		objection:  "^ não $, ^ assim não",
		nowadays:   "agora/migramos/mudamos/trocamos/mudou",
		retract: "^ esquece/esqueça/ignora/ignore isso, ^ esquece/esqueça o que eu? disse/falei sobre?, " +
			"^ esquece/esqueça a/essa regra de/do/sobre?",
		again: "de novo, novamente, outra vez, volte/volta/voltar a/ao/para",
		question: "^ o/por que, ^ como eu/se/faço/funciona, ^ qual/quais/onde/quem/quanto, ^ você? pode/poderia/lembra, será que, né $, " +
			"ou não $",
		hedge: "talvez/suponha/imagine, acho que",
		bound: "hoje/amanhã/ainda, por enquanto/agora, desta/dessa vez, nesta/nessa/neste/nesse/esta tarefa/branch/sessão/semana/pr/worktree, " +
			"até que, lembre-se/lembre/lembra que precisamos/preciso",
		pointer:     "isso/isto/este/esta/esse/essa/acima/opção",
		detail:      "falha/erro/funciona/problema/trava/botão/tela/página/mostrar/aparece, como sempre",
		source:      "diz/disse/escreveu, de acordo com, ^ traduza/resuma, ^ você é um/uma, ^ atue como, comentário/mensagem/seguinte :",
		secret:      "senha/chave/token/segredo",
		filler:      "^ ok/bom/sim/obrigado/obrigada/perfeito/então/beleza, por favor, e/mas",
		denial:      "não/nunca/jamais/sem/evite, em vez de/do/da, ao invés de/do/da, ^ pare de",
		verb:        "use/usa/utilize/escreva/execute/rode/responda/fale/coloque/mantenha/faça/pergunte/edite/altere/mexa/apague",
		using:       "use/usa/usar/usamos/utilize/utilizamos",
		copula:      "são/está/estão/fica/ficam/roda",
		self:        "eu/me/mim/meu/meus/minha/minhas/sou/quero/prefiro",
		definite:    "o",
		preposition: "em/no/na/ao/com/para/pra/como",
		function:    "a/os/as/um/uma/de/do/da/dos/das/que/se/você/nós/por/ou/aqui/gente/mais/porque",
	}
}
