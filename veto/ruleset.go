package veto

import (
	"embed"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed rulesets/*.toml
var ruleSetFiles embed.FS

// A RuleSet is a group of rules that ships with the program and applies only if a
// [Policy] names it. It is written as users write their own rules.
type RuleSet struct {
	Name   string
	Covers string // what it denies, as a phrase

	// programs lists those that its rules concern, so that no other command pays for parsing it.
	programs string
	once     sync.Once
	rules    []CustomRule
}

// onPaths stands for the program in a question about the rules on paths.
const onPaths = "(paths)"

// ruleSets is laid out by the compiler, like builtins.
var ruleSets = [...]RuleSet{
	{
		Name: "terraform", Covers: "destroying infrastructure or state with Terraform, OpenTofu or Terragrunt",
		programs: "terraform|tofu|terragrunt",
	},
	{Name: "kubectl", Covers: "deleting Kubernetes resources and Helm releases, and draining nodes", programs: "kubectl|oc|helm"},
	{
		Name: "docker", Covers: "removing volumes and pruning with Docker, Compose or Podman",
		programs: "docker|podman|docker-compose|podman-compose",
	},
	{Name: "aws", Covers: "deleting AWS resources and emptying S3 buckets", programs: "aws|cdk|sam|eksctl"},
	{Name: "gcloud", Covers: "deleting Google Cloud resources, buckets and BigQuery data", programs: "gcloud|gsutil|bq"},
	{Name: "azure", Covers: "deleting and purging Azure resources and blobs", programs: "az|azd|azcopy"},
	{
		Name: "sql", Covers: "DROP, TRUNCATE, and DELETE or UPDATE with no WHERE, in SQL clients",
		programs: "psql|pgcli|mysql|mariadb|mycli|sqlite3|duckdb|sqlcmd|clickhouse-client|clickhouse|cockroach|snowsql|bq|" +
			"dropdb|mysqladmin|mariadb-admin|" + containerPrograms,
	},
	{Name: "secrets", Covers: "reading .env files, private keys and stored credentials", programs: onPaths},
}

// RuleSets lists the rule sets.
func RuleSets() []*RuleSet {
	sets := make([]*RuleSet, len(ruleSets))
	for i := range ruleSets {
		sets[i] = &ruleSets[i]
	}
	return sets
}

// FindRuleSet returns the rule set of that name.
func FindRuleSet(name string) (*RuleSet, error) {
	var names []string
	for _, set := range RuleSets() {
		if set.Name == name {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("unknown rule set %q; use one of %s", name, strings.Join(names, ", "))
}

// Source returns the set as it would stand in a user's config.
func (s *RuleSet) Source() string {
	text, _ := ruleSetFiles.ReadFile("rulesets/" + s.Name + ".toml") // a test reads each
	return string(text)
}

// Rules returns the set's rules.
func (s *RuleSet) Rules() []CustomRule {
	s.once.Do(func() {
		var file struct{ Veto struct{ Rules []CustomRule } }
		_ = toml.Unmarshal([]byte(s.Source()), &file) // a test parses each
		s.rules = file.Veto.Rules
	})
	return s.rules
}

// isInRuleSet reports whether any set has a rule of that name, without parsing one.
func isInRuleSet(name string) bool {
	prefix, _, _ := strings.Cut(name, "-") // a rule's name starts with its set's
	set, err := FindRuleSet(prefix)
	return err == nil && strings.Contains(set.Source(), `name = "`+name+`"`)
}

// customRules yields the enabled rules that may concern a program: the user's own, and then those of the sets.
func (p Policy) customRules(program string) iter.Seq[CustomRule] {
	return func(yield func(CustomRule) bool) {
		for _, r := range p.Custom {
			if p.enables(r.Name, GroupCustom) && !yield(r) {
				return
			}
		}
		for i := range ruleSets {
			set := &ruleSets[i]
			if !slices.Contains(p.Sets, set.Name) || !namesProgram(set.programs, program) {
				continue
			}
			for _, r := range set.Rules() {
				if p.enables(r.Name, GroupCustom) && !yield(r) {
					return
				}
			}
		}
	}
}
