package veto

// NotKept is the rule of a call that would destroy files of which no copy could be made. It holds under every preset.
const NotKept = "not-kept"

// NotKeptBecause returns the verdict on such a call. The cause's text follows "because" in the reason.
func NotKeptBecause(cause error) Verdict {
	rule := Rule{
		Name:  NotKept,
		Loses: "It would destroy files that git cannot bring back, and they could not be kept first, because " + cause.Error(),
		Suggestion: "Do not hide the same loss in another command. Tell the user, who can run `hookledger veto allow-once` " +
			"in their own terminal to let the same call go ahead.",
	}
	return Policy{}.verdict(rule, "")
}
