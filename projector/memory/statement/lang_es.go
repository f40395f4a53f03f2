package statement

//nolint:misspell // The words are Spanish.
func spanish() language {
	return language{
		remember: "^ recuerda/recordá/memoriza/acuérdate siempre? de? que/esto/:, quiero que recuerdes que?, recuérdalo, ^ nueva? regla :",
		future:   "a partir de ahora/hoy, de/desde ahora/aquí/hoy en adelante/más, desde ahora, como regla/norma general?",
		always:   "siempre/nunca/jamás",
		practice: "^ aquí? nosotros? ya? no/siempre/nunca/solo? usamos/utilizamos/desplegamos/trabajamos, " +
			"^ hemos? migramos/migrado/cambiamos",
		liking: "prefiero/preferimos/odio, me gustan",
		background: "^ nuestro/nuestra/nuestros/nuestras/soy/somos/ojo/recuerda, ten en cuenta, estoy usando, vamos a usar, " +
			"decidido/decidimos/elegimos/usaremos",
		here:       "en/para este/nuestro proyecto/repo/repositorio/equipo",
		everywhere: "en/para todos mis/los/nuestros proyectos/repos/repositorios, en cualquier proyecto",
		duty:       "por defecto, debe/debes/deben/debemos/obligatorio/prohibido, hay/tiene/tienen/tienes/tenemos que, no quiero",
		principle:  "regla/reglas/norma/normas/directrices/convención, usamos",
		objection:  "^ no $, ^ así no",
		nowadays:   "ahora/migramos/migrado/cambiamos/cambiado",
		retract: "^ olvídalo, ^ olvida/ignora eso, ^ olvida lo de, ^ olvida/ignora lo que te? dije de/sobre?, ^ olvida la/esa regla de/sobre?, " +
			"retiro lo dicho",
		again:    "otra vez, de nuevo, vuelve/volvamos/volver a/al",
		question: "^ qué es/hace/pasa/significa, ^ por qué, ^ cómo se/puedo/hago/funciona, ^ cuál/dónde/quién/puedes/recuerdas, verdad $",
		hedge:    "quizá/quizás/supongamos/imagina, tal vez, a lo mejor, creo que",
		bound: "hoy/mañana/todavía/aún, por ahora, de momento, esta/este vez/tarea/rama/sesión/semana/pr/cambio/worktree, hasta que/el, " +
			"recuerda que necesitamos/necesito, en la rama",
		pointer:     "esto/eso/este/esta/ese/esa/estos/estas/arriba/opción",
		detail:      "falla/fallo/error/sale/da/sigue/funciona/problema/pasa/veo/botón/pantalla/página/muestra/aparece, como siempre",
		source:      "dice/dijo/escribió/según, ^ traduce/resume, ^ eres un/una, ^ actúa como, comentario/correo/mensaje/siguiente :",
		secret:      "contraseña/clave/token/secreto/password",
		filler:      "^ ok/vale/bueno/bien/sí/gracias/perfecto/oye/además/pues, por favor, y/pero",
		denial:      "no/nunca/jamás/sin/evita, en vez/lugar de, ^ deja de",
		verb:        "usa/uses/utiliza/escribe/ejecuta/responde/habla/pon/pongas/mantén/haz/hagas/pregunta/modifiques/edites/toques/borres/subas",
		using:       "usa/use/uses/usar/usamos/utiliza/utilices/utilizamos",
		copula:      "es/son/está/están/van/va/sea",
		self:        "yo/me/mi/mis/conmigo/soy/quiero/prefiero",
		definite:    "el/la",
		preposition: "en/a/al/con/desde/para/como",
		function:    "los/las/un/una/de/del/que/se/te/lo/le/tu/por/o/aquí/hemos/porque/nada/ni/ya/hay/ha/he",
	}
}
