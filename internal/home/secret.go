package home

import (
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// ReadSecret returns the secret in the variable or the file that the settings
// WHAT_env and WHAT_file name, or "" if they name none.
func (h Home) ReadSecret(what, variable, file string) (string, error) {
	switch {
	case variable != "":
		if value := strings.TrimSpace(h.Getenv(variable)); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the variable that %s_env names is not set; set it, or use %[1]s_file", what)
	case file != "":
		content, err := fsx.ReadText(file, 64<<10)
		value := strings.TrimSpace(string(content))
		if err == nil && value == "" {
			err = fmt.Errorf("%s is empty", file)
		}
		if err != nil {
			return "", fmt.Errorf("%s_file: %w", what, err)
		}
		return value, nil
	}
	return "", nil
}
