package veto

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func allSets() (p Policy) {
	for _, set := range RuleSets() {
		p.Sets = append(p.Sets, set.Name)
	}
	return p
}

func TestRuleSetsAreValidOwnRules(t *testing.T) {
	for _, set := range RuleSets() {
		var file struct{ Veto struct{ Rules []CustomRule } }
		if err := toml.NewDecoder(strings.NewReader(set.Source())).DisallowUnknownFields().Decode(&file); err != nil {
			t.Errorf("%s: %v", set.Name, err)
		}
		if err := (Policy{Custom: set.Rules()}).Validate(); err != nil {
			t.Errorf("%s: %v", set.Name, err)
		}
		for _, r := range set.Rules() {
			if !isInRuleSet(r.Name) || len(setExamples[r.Name]) == 0 {
				t.Errorf("%s cannot be disabled, or has no example", r.Name)
			}
			for _, program := range alternatives(r.Program) {
				if program != "" && !namesProgram(set.programs, program) {
					t.Errorf("%s is not parsed for %s", set.Name, program)
				}
			}
		}
	}
}

var setExamples = map[string][]string{
	"terraform-destroy":       {"terraform -chdir=infra destroy", "tofu destroy -target a.b", "terragrunt run --all destroy", "terragrunt run --all -- destroy"},
	"terraform-apply-destroy": {"terraform apply -destroy"},
	"terraform-auto-approve":  {"terraform apply --auto-approve", "aws-vault exec prod -- terragrunt run-all apply --terragrunt-non-interactive"},
	"terraform-state":         {"terraform state rm a.b", "tofu workspace delete old"},
	"kubectl-delete-many":     {"kubectl delete pods --all", "kubectl delete pod -A -l a=b"},
	"kubectl-delete":          {"kubectl --context prod delete ns shop", "kubectl delete -f a.yaml", "kubectl delete pvc/a --dry-run=none", "kubectl delete -n pod svc a"},
	"kubectl-replace":         {"kubectl replace --force -f a.yaml", "kubectl apply --prune -k ."},
	"kubectl-drain":           {"kubectl drain node-1"},
	"kubectl-helm-uninstall":  {"helm -n shop uninstall api"},
	"docker-volume-remove":    {"docker volume rm db", "docker volume ls -q | xargs podman volume rm"},
	"docker-down-volumes":     {"docker compose -f a.yml down -v", "docker-compose down --volumes", "docker rm -fv db"},
	"docker-prune":            {"docker system prune -af"},
	"docker-prune-images":     {"docker image prune -fa"},
	"docker-swarm-remove":     {"docker stack rm shop"},
	"aws-delete":              {"aws --profile prod rds delete-db-instance --db-instance-identifier a", "aws ec2 terminate-instances --no-dry-run"},
	"aws-s3-remove":           {"aws s3 rm s3://a --recursive", "aws s3 rb s3://a"},
	"aws-s3-sync-delete":      {"aws s3 sync . s3://a --delete"},
	"aws-stack-destroy":       {"npx cdk destroy"},
	"gcloud-delete":           {"gcloud --project a sql instances delete b", "gcloud -q projects delete a", "gcloud compute instances --zone=a delete b"},
	"gcloud-storage-remove":   {"gsutil -m rm -r gs://a", "gcloud storage rm gs://a/b"},
	"gcloud-rsync-delete":     {"gsutil -m rsync -rd a gs://b"},
	"gcloud-bigquery-remove":  {"bq --project_id a rm -f b.c"},

	"azure-delete":              {"az group delete -n a --yes", "az storage blob delete-batch -s a", "az keyvault purge --name a"},
	"azure-complete-deployment": {"az deployment group create -g a --mode Complete"},
	"azure-remove":              {"azd down --purge"},

	"sql-drop": {
		`psql -h db -c "drop table a"`, `psql "$URL" --command='SELECT 1; DROP SCHEMA a CASCADE'`, "mysql -uroot -pa -e'DROP DATABASE a'",
		"sqlite3 a.db 'ALTER TABLE a DROP COLUMN b'", "psql <<E\n\\c shop\n-- it's gone\nDROP TABLE a;\nE", "echo '/* a */ DROP TABLE a' | sudo -u pg psql",
		"docker compose exec -T db psql -c 'DROP TABLE a'", "docker exec -i mysql mysql <<< 'DROP TABLE a'", "sqlcmd -Q 'USE a\nGO\nDROP TABLE b'",
		`kubectl exec db -- sh -c 'psql -c "DROP TABLE a"'`, "sqlite3 a.db <<E\n.bail on\nDROP TABLE a;\nE",
	},
	"sql-truncate": {"psql -Atc 'TRUNCATE a'", "mysql -e 'BEGIN; truncate table a; ROLLBACK'"},
	"sql-every-row": {
		"psql -c 'DELETE FROM a'", `psql -c "DELETE FROM $TABLE"`, "psql -c 'DELETE FROM a -- WHERE b'", "psql -c 'DELETE FROM a WHERE 1=1'",
		"psql -c 'DELETE FROM a WHERE b; DELETE FROM c'", `psql -c "UPDATE a SET b = (SELECT c WHERE d), e = 'where'"`,
		"psql -c 'BEGIN; DELETE FROM a; COMMIT'", "psql -c 'WITH b AS (SELECT 1 WHERE c) DELETE FROM a'",
	},
	"sql-dropdb":     {"dropdb -h db shop"},
	"sql-admin-drop": {"mysqladmin -u root drop shop"},

	"secrets-env":         {"cat .env", "source apps/web/.env.local"},
	"secrets-keys":        {"cat ~/.ssh/deploy", "base64 tls/server.key", "cat privkey.pem"},
	"secrets-credentials": {"cat $HOME/.aws/credentials", "jq . terraform.tfstate"},
}

func TestRuleSetsDenyWhatIsIrreversible(t *testing.T) {
	for rule, commands := range setExamples {
		expect(t, allSets(), rule, commands...)
		expect(t, Policy{}, "", commands...)
	}
	p := Policy{Sets: []string{"docker"}, Disabled: []string{"docker-prune"}}
	if err := p.Validate(); err != nil {
		t.Error(err)
	}
	expect(t, p, "", "docker system prune", "terraform destroy")
	expect(t, p, "docker-volume-remove", "docker volume prune")
}

func TestRuleSetsLetPlansAndHelpPass(t *testing.T) {
	expect(t, allSets(), "",
		"terraform plan -destroy -out destroy", "terraform apply plan.out", "terraform destroy -help", "terraform -h destroy", "terraform state rm -dry-run a",
		"kubectl delete ns a --dry-run=client", "kubectl delete -h", "kubectl delete pod a -n b", "kubectl auth can-i delete ns", "kubectl -n delete get pods",
		"kubectl exec a -- rm --force b", "helm uninstall a --dry-run", "docker compose down", "docker compose --dry-run down -v", "docker run --rm -v a:b c rm -v d",
		"docker rm -f a", "docker image prune", "docker volume ls", "aws s3 rm s3://a --dryrun", "aws s3 rm help", "aws ec2 terminate-instances --dry-run",
		"aws rds delete-db-instance help", "aws s3 ls delete-me", "aws s3 sync . s3://a", "gcloud help projects delete", "gcloud projects list --filter delete",
		"gsutil rsync -dn a gs://b", "az role list --action delete", "az group delete -h", "az deployment group create --mode Complete --what-if",
		`psql -c "SELECT 'DROP TABLE a; TRUNCATE b'"`, "psql -c 'DELETE FROM a WHERE id = 1'", `psql -c "DELETE FROM a $WHERE"`, "psql -d truncate",
		"psql -c 'EXPLAIN DELETE FROM a'", "psql -c 'BEGIN; DELETE FROM a; ROLLBACK'", "psql -c 'SELECT 1 -- ; DROP TABLE a'", "echo 'DROP TABLE a' > a.sql",
		"psql -c 'CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)'", "psql -c 'CREATE FUNCTION f() AS $f$ BEGIN; DELETE FROM a; $f$'",
		"sqlite3 :memory: 'DROP TABLE a'", "psql -c 'ALTER TABLE a ALTER b DROP NOT NULL'", "docker exec db echo 'DROP TABLE a'",
		"cat .env.example", "cp .env.example .env", "source .env/bin/activate", "cat ~/.ssh/id_rsa.pub ~/.ssh/config ca.pem", "echo .env >> .gitignore",
	)
}
