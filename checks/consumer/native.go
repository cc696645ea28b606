package consumer

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// parseOnly reports whether the plan is for dbt 2, which dbtship can only have parse.
func (p plan) parseOnly() bool { return p.dbt.Native != "" }

// parseNatively installs the build's project and has dbt 2 parse it.
func (t *tester) parseNatively(ctx context.Context, b *build) error {
	return t.withProject(ctx, b, t.scratch, func(root string) error {
		complaints, err := dbtrun.ParseNative(ctx, b.dbt, b.dir, root, b.vars)
		for _, complaint := range complaints {
			if p := b.problemOf(complaint, root); p != nil {
				b.problems = append(b.problems, p)
			}
		}
		if len(b.problems) == 0 {
			b.manifest = dbtrun.NewManifest(nil)
		}
		return err
	})
}

// problemOf blames the package only for its own files, and only when it says that it runs on dbt 2.
// It returns nil for what dbt 2 still tolerates in a dependency.
func (b *build) problemOf(complaint dbtrun.Complaint, root string) *problem {
	p := newProblem(unsuitableSetup, report.Place{File: b.pkg.Settings.File, Line: 1}, b.tidy(complaint.Message))
	for _, member := range b.members {
		path := complaint.Path
		if inside, err := filepath.Rel(member.dir, filepath.Join(root, path)); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		file, found := excerptOf(member, path, "")
		switch {
		case !found || member.dir == root && strings.HasPrefix(path, "dbt_packages"):
			continue
		case !file.editable() && complaint.Tolerated:
			return nil
		case !file.editable():
			p.Place = member.declared
		default:
			p.Place = file.at(max(complaint.Line-1, 0))
		}
		if complaint.Tolerated {
			p.Message += " (This preview of dbt 2 only warns, and says that later ones will stop.)"
		} else if file.from(b.pkg) && len(b.pkg.RequireDbt) > 0 {
			p.cause = packageFault
		}
		break
	}
	return p
}
