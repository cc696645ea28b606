package consumer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
)

// shimState is what a build knows of the shims that it used.
type shimState struct {
	// pose is the adapter for which the whole project was parsed, if not the real one.
	pose string
	used []dbtrun.Shim
}

// allowedShims gives none on a warehouse that the package claims: there, what fails here fails for its users too.
func (p plan) allowedShims() dbtrun.Shims {
	adapter := p.warehouse.Adapter()
	if adapter != "duckdb" && adapter != "postgres" || slices.Contains(p.declared, adapter) {
		return dbtrun.Shims{}
	}
	return dbtrun.Shims{Warehouse: adapter, Declared: p.declared}
}

// parseWithShims switches on the shims that the plan allows, and parses the
// project in root. Which nodes exist is settled by parsing, so a package that
// enables them by adapter may have to be parsed as if for another.
func (b *build) parseWithShims(dbt *dbtrun.Session, root string) (dbtrun.Parsed, error) {
	shims := b.allowedShims()
	parse := func(pose string) (dbtrun.Parsed, error) {
		shims.Pose, b.shimming.pose = pose, pose
		if err := dbt.AllowShims(shims); err != nil {
			return dbtrun.Parsed{}, err
		}
		return dbt.Parse(root, b.vars)
	}
	native, err := parse("")
	if err != nil || shims.Warehouse == "" {
		return native, err
	}
	pose := b.poseFor(native)
	if pose == "" {
		return native, nil
	}
	posed, err := parse(pose)
	gotFurther := native.Stop != nil && posed.Stop != nil && *native.Stop != *posed.Stop
	if err != nil || gotFurther || b.enabledModels(posed) > b.enabledModels(native) {
		return posed, err
	}
	return parse("")
}

// enabledModels is negative for a project that does not parse.
func (b *build) enabledModels(parsed dbtrun.Parsed) int {
	if parsed.Manifest == nil {
		return -1
	}
	return len(filter(parsed.Manifest.Of(dbtrun.Model), func(n *dbtrun.Node) bool { return n.Package == b.pkg.Name }))
}

// poseFor returns the adapter for which the package may parse better, if there is one.
func (b *build) poseFor(parsed dbtrun.Parsed) string {
	if parsed.Stop == nil && !b.lacksModels(parsed.Manifest) {
		return ""
	}
	conditions := strings.Join(b.adapterConditions(), "\n")
	if parsed.Stop != nil && !strings.Contains(parsed.Stop.Message, "which is disabled") {
		in := incident{message: parsed.Stop.Message, file: parsed.Stop.File}
		if len(parsed.Missing) > 0 || isJinjaSyntax(in.message) {
			return ""
		}
		conditions = ""
		// dbt's stack may lack the macro that refused the adapter by name.
		if strings.Contains(in.message, "Compilation Error") && wordCount(in.message, b.warehouse.Adapter()) > 0 {
			conditions = "postgres " + strings.Join(b.allowedShims().Declared, " ")
		}
		for _, frame := range b.framesOf(in) {
			if asksAdapter(frame.text) {
				conditions += " " + frame.text
			} else if name, ok := strings.CutPrefix(frame.macro, "default__"); ok {
				conditions += " " + adaptersWithMacro(frame, name)
			}
		}
	}
	for _, adapter := range standIns() {
		if adapter == b.warehouse.Adapter() && wordCount(conditions, adapter) > 0 {
			break
		}
		if wordCount(conditions, adapter) > 0 {
			return adapter
		}
	}
	return ""
}

// standIns are the adapters whose code can be run here, the easiest first.
func standIns() []string {
	return []string{"duckdb", "postgres", "redshift", "snowflake", "databricks", "bigquery"}
}

// adaptersWithMacro names the adapters that implement a macro in the file of its default.
func adaptersWithMacro(def excerpt, name string) string {
	file := readText(def.owner.tree, def.path)
	return strings.Join(filter(standIns(), func(adapter string) bool { return wordCount(file, adapter+"__"+name) > 0 }), " ")
}

// lacksModels reports whether some model of the package is enabled in none of its files.
func (b *build) lacksModels(manifest *dbtrun.Manifest) bool {
	if manifest == nil {
		return false
	}
	names := map[string]bool{}
	for _, node := range b.pkg.Nodes {
		if node.Kind == project.Model {
			names[node.Name] = true
		}
	}
	return b.enabledModels(dbtrun.Parsed{Manifest: manifest}) < len(names)
}

// got reports whether a node, or anything that it reads, got a shim of one of these kinds.
func (b *build) got(n *dbtrun.Node, kinds ...dbtrun.ShimKind) bool {
	if n == nil || len(b.shimming.used) == 0 {
		return false
	}
	lineage := map[string]bool{}
	for _, node := range b.manifest.Lineage(n) {
		lineage[node.ID] = true
	}
	return slices.ContainsFunc(b.shimming.used, func(s dbtrun.Shim) bool { return lineage[s.Node] && slices.Contains(kinds, s.Kind) })
}

// translated reports whether a node, or anything that it reads, ran code that was meant for another warehouse.
func (b *build) translated(n *dbtrun.Node) bool {
	return b.shimming.pose != "" || b.got(n, dbtrun.ShimTranslation, dbtrun.ShimMacro, dbtrun.ShimBranch)
}

// shimmed reports whether shims may have changed the values that a node sees.
func (b *build) shimmed(n *dbtrun.Node) bool {
	return b.translated(n) || b.got(n, dbtrun.ShimFunction, dbtrun.ShimType, dbtrun.ShimSyntax)
}
