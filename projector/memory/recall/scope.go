package recall

// GlobalScope is the scope of the memories that hold everywhere.
const GlobalScope = "*"

// Scope returns the scope of a project's own memories.
func Scope(project string) string { return "=" + project }

// ScopeOf returns GlobalScope, or else the project's scope.
func ScopeOf(project string, global bool) string {
	if global {
		return GlobalScope
	}
	return Scope(project)
}

// ProjectOf returns the project of a scope.
func ProjectOf(scope string) string { return scope[min(1, len(scope)):] }
