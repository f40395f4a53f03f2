package syncer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/projector/skills"
)

// learnSkills is the worker that drafts skills. Like askModel it runs outside the
// sync's lock, and only warns of a failure.
func (s *Syncer) learnSkills(ctx context.Context) {
	settings := s.Home.Load()
	c := settings.Skills
	enabled := c.Draft && dream.Allowed(s.Home, settings) && s.hasProjector(skills.Name)
	if !enabled || ctx.Err() != nil {
		return
	}
	l := skills.Learner{
		Read:   func(ctx context.Context, read func(*sql.Tx) error) error { return s.Read(ctx, skills.Name, read) },
		Commit: s.commit, Rules: s.skillRules(settings), Drafter: s.Drafter, TriesFile: s.Home.Path("state", "skill-tries.json"),
		Gate: skills.Gate{Turns: c.Turns, ToolCalls: c.ToolCalls, TurnsBetween: c.TurnsBetween, Sessions: c.Sessions},
	}
	if w := s.ModelWorker(settings); w != nil && l.Drafter == nil {
		l.Drafter, l.HostFor = skills.ByModel(w.Guard), w.HostFor
	}
	if err := l.Run(ctx, time.Now()); err != nil && !errors.Is(err, model.ErrResting) && ctx.Err() == nil {
		s.Warn(fmt.Errorf("skills: %w", err))
	}
}

// skillRules returns today's rules, which may be stricter than when a command ran.
func (s *Syncer) skillRules(settings *home.Settings) func(project, dir string) (skills.Rules, bool) {
	options, places := settings.Options(s.Warn), map[string]normalize.Place{}
	return func(project, dir string) (skills.Rules, bool) {
		place, known := places[dir]
		if !known {
			place = normalize.Locate(options.Files, dir)
			places[dir] = place
		}
		place.Project = cmp.Or(place.Project, project)
		policy := options.Policy(place)
		policy.RelaxDiscard = false // a skill is for every checkout
		capture := options.Review(&envelope.HookEventEnvelope{Project: project, Cwd: dir}, place)
		return skills.Rules{Redactor: options.Redactor, Veto: policy}, capture == hookledger.CaptureFull
	}
}

// Skills catches up, and returns the skills of every project.
func (s *Syncer) Skills(ctx context.Context) (all []skills.Skill, err error) {
	err = s.Read(ctx, skills.Name, func(tx *sql.Tx) (err error) {
		all, err = skills.List(ctx, tx)
		return err
	})
	return all, err
}

// ApproveSkill validates a skill, copies it to the hosts and records the approval,
// or rolls back. It returns the copies, and the files that are the user's.
func (s *Syncer) ApproveSkill(
	ctx context.Context, settings *home.Settings, skill *skills.Skill, now time.Time,
) (copies, left []string, err error) {
	rules, _ := s.skillRules(settings)(skill.Project, skill.Dir)
	if err := rules.Validate(skill.Text); err != nil {
		return nil, nil, fmt.Errorf("%s cannot be approved: %w; hookledger skills remove drops it", skill.Name, err)
	}
	mirror, err := skills.OpenMirror(ctx, s.Home.Dir)
	if err != nil {
		return nil, nil, err
	}
	defer mirror.Close()
	copies, err = mirror.Publish(skill.Name, skill.Text, s.skillFolders())
	if err != nil {
		return nil, nil, fmt.Errorf("%w; nothing was changed, so fix the cause and try again", err)
	}
	left = slices.Clone(mirror.Left)
	if skill.Status != skills.Approved {
		_, err = s.Record(ctx, skill.Approve(now))
	}
	_, mirrorErr := s.withdrawUnapproved(ctx, mirror)
	return copies, left, errors.Join(err, mirrorErr)
}

// RemoveSkill records the removal, and takes the copies back. It returns those
// that stay, because the user has edited them.
func (s *Syncer) RemoveSkill(ctx context.Context, skill *skills.Skill, now time.Time) (left []string, err error) {
	mirror, err := skills.OpenMirror(ctx, s.Home.Dir)
	if err != nil {
		return nil, err
	}
	defer mirror.Close()
	_, err = s.Record(ctx, skill.Remove(now))
	if err == nil {
		_, err = s.withdrawUnapproved(ctx, mirror)
	}
	return mirror.Left, err
}

func (s *Syncer) skillFolders() []string {
	if s.SkillFolders == nil {
		return nil
	}
	return s.SkillFolders()
}

func (s *Syncer) approvedSkills(ctx context.Context) (approved []skills.Skill, err error) {
	err = s.Read(ctx, skills.Name, func(tx *sql.Tx) (err error) {
		approved, err = skills.ListApproved(ctx, tx)
		return err
	})
	return approved, err
}

func (s *Syncer) withdrawUnapproved(ctx context.Context, mirror *skills.Mirror) (approved []skills.Skill, err error) {
	approved, err = s.approvedSkills(ctx)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, skill := range approved {
		texts = append(texts, skill.Text)
	}
	return approved, mirror.Withdraw(texts...)
}

// refreshSkills makes the hosts' folders hold the approved skills, and no others of ours.
func (s *Syncer) refreshSkills(ctx context.Context) error {
	if !s.hasProjector(skills.Name) {
		return nil
	}
	if !skills.HasMirror(s.Home.Dir) {
		if approved, err := s.approvedSkills(ctx); len(approved) == 0 {
			return err
		}
	}
	mirror, err := skills.OpenMirror(ctx, s.Home.Dir)
	if err != nil {
		return err
	}
	defer mirror.Close()
	approved, err := s.withdrawUnapproved(ctx, mirror)
	folders, rulesFor := s.skillFolders(), s.skillRules(s.Home.Load())
	for _, skill := range approved {
		// Another home may have approved it, under rules of its own.
		if rules, _ := rulesFor(skill.Project, skill.Dir); rules.Validate(skill.Text) == nil {
			_, mirrorErr := mirror.Publish(skill.Name, skill.Text, folders)
			err = errors.Join(err, mirrorErr)
		}
	}
	return err
}

// withdrawSkills goes before a purge, so that no kill leaves a copy of what was erased.
func withdrawSkills(homeDir string) error {
	if !skills.HasMirror(homeDir) {
		return nil
	}
	mirror, err := skills.OpenMirror(context.Background(), homeDir)
	if err != nil {
		return err
	}
	defer mirror.Close()
	return mirror.Withdraw()
}
