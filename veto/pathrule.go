package veto

// brokenByUse returns the first enabled rule that a use of a path breaks.
func (p Policy) brokenByUse(Use) (Rule, bool) { return Rule{}, false }

// hasPathRules reports whether any use of a path can break a rule.
func (p Policy) hasPathRules() bool { return false }
