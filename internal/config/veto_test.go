package config

import (
	"testing"

	"github.com/hookledger/hookledger/veto"
)

func TestAllRulesHasTheSetsOfAProject(t *testing.T) {
	c, err := load(saveAs(t, "config.toml", "[veto.projects.shop]\nsets = ['terraform']\n"))
	if err != nil {
		t.Fatal(err)
	}
	policy := veto.Policy{Custom: c.Veto.AllRules()}
	if policy.Check("terraform destroy").Rule == "" {
		t.Error("no rule denies terraform destroy")
	}
}
