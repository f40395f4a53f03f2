package terms

// IsStop reports whether a term is an English function word, which says little
// about what a text is about. Such words are their own terms.
func IsStop(term string) bool {
	switch term {
	case "a", "about", "above", "after", "again", "against", "all", "also", "am", "an", "and", "another", "any",
		"anything", "are", "arent", "as", "at", "be", "because", "been", "before", "being", "below", "between", "both",
		"but", "by", "can", "cannot", "cant", "could", "couldnt", "d", "did", "didnt", "do", "does", "doesnt", "doing",
		"done", "dont", "during", "each", "either", "ever", "few", "for", "from", "further", "had", "hadnt",
		"has", "hasnt", "have", "havent", "having", "he", "her", "here", "hers", "herself", "him", "himself", "his",
		"how", "i", "if", "in", "into", "is", "isnt", "it", "its", "itself", "just", "ll", "m", "many", "may", "me",
		"might", "more", "most", "much", "must", "my", "myself", "neither", "no", "nor", "not", "of", "on",
		"once", "only", "onto", "or", "other", "our", "ours", "ourselves", "over", "re", "s", "shall", "she",
		"should", "shouldnt", "so", "some", "something", "such", "than", "that", "the", "their", "theirs", "them",
		"themselves", "then", "there", "these", "they", "this", "those", "through", "to", "too", "under", "until",
		"upon", "us", "ve", "very", "was", "wasnt", "we", "were", "werent", "what", "when", "where", "whether", "which",
		"while", "who", "whom", "whose", "why", "will", "with", "within", "wont", "would", "wouldnt", "yet", "you",
		"your", "yours", "yourself", "yourselves":
		return true
	}
	return false
}
