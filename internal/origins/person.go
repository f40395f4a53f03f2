package origins

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/home"
)

// A Person is a user on a machine, as events name them.
type Person struct {
	User    string `json:"user"`
	Machine string `json:"machine"`
}

// Me returns the person whom a home with these settings puts on its events.
func Me(c *home.Settings) Person {
	machine, _ := os.Hostname() // as for events, which can do without
	return Person{c.User, machine}
}

// stockAccounts are the login names that systems and images come with.
var stockAccounts = []string{
	"admin", "administrator", "app", "azureuser", "codespace", "coder", "core", "debian", "default", "ec2-user", "gitpod",
	"jovyan", "node", "owner", "pi", "root", "runner", "ubuntu", "user", "vagrant", "vscode",
}

// hasOwnName reports whether the user's name is unlikely to be a colleague's too.
func (p Person) hasOwnName() bool { return !slices.Contains(stockAccounts, strings.ToLower(p.User)) }

// was reports whether an author is this person, whose home began to record at the
// given time. On another machine the name alone is too little: the author must
// also have stopped by then, as a laptop that is replaced does.
func (p Person) was(a *author, began time.Time) bool {
	if a.names[p] {
		return true
	}
	return a.hasUser(p.User) && p.hasOwnName() && a.stoppedBy(began)
}

func (a *author) stoppedBy(t time.Time) bool { return t.IsZero() || !a.last.After(t) }
