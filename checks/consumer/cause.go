package consumer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
)

// configNeeded returns the vars and environment variables for want of which an incident happened.
func (b *build) configNeeded(in incident) (vars, envVars []string) {
	if name := capture(`Env var required but not provided: '([^']+)'`, in.message); name != "" {
		return nil, []string{name}
	}
	if name := capture(`Required var '([^']+)' not found`, in.message); name != "" {
		vars = append(vars, name)
	}
	// While dbt parses, a missing var is None, and the error that this leads to can be any.
	inFile := func(v dbtrun.MissingVar) bool { return v.File == in.file && v.Path != "" }
	unrelated := isJinjaSyntax(in.message) || pattern(`' is undefined|depends on a`).MatchString(in.message)
	if b.manifest == nil && (len(vars) > 0 || slices.ContainsFunc(b.missingVars, inFile) && !unrelated) {
		for _, missing := range b.missingVars {
			vars = append(vars, missing.Name)
		}
	}
	// A package may check a var itself and name it in an error of its own.
	if raisesOnPurpose(in) {
		for _, frame := range in.frames {
			for _, read := range pattern(`\bvar\(\s*["']([^"']+)`).FindAllStringSubmatch(frame.text, -1) {
				if wordCount(in.message, read[1]) > 0 {
					vars = append(vars, read[1])
				}
			}
		}
	}
	if strings.EqualFold(missingTableName(in.message)+missingColumnName(in.message), "None") {
		vars = append(vars, b.blankVars(in)...)
	}
	return distinct(vars), nil
}

// blankVars returns the vars that failing code prints and that the package leaves null for a consumer to set.
func (b *build) blankVars(in incident) (vars []string) {
	repository := b.pkg.Tree
	repository.Dir = "."
	settings := readText(repository, b.pkg.Settings.File)
	for _, code := range b.withInlined(in) {
		for _, read := range pattern(`\{\{-?\s*var\(\s*["']([^"']+)["']\s*(,\s*[Nn]one\s*)?\)\s*-?\}\}`).FindAllStringSubmatch(code.text, -1) {
			if read[2] != "" || pattern(`(?m)^\s+["']?`+regexp.QuoteMeta(read[1])+`["']?:[ \t]*(null|~)?\s*(#.*)?$`).MatchString(settings) {
				vars = append(vars, read[1])
			}
		}
	}
	return vars
}

func (b *build) causeOf(in incident) cause {
	var found cause
	switch {
	case strings.Contains(in.message, "This version of dbt is not supported"):
		return unsuitableSetup
	case in.node != nil && in.node.Kind == dbtrun.Seed && in.node.Package != b.pkg.Name:
		return unsuitableSetup
	case in.found:
		return unexplained
	case b.manifest == nil && in.origin.from(b.pkg) && len(in.origin.faults()) > 0:
		return packageFault
	case isFromWarehouse(in.message):
		found = b.sqlCause(in)
	default:
		found = b.jinjaCause(in)
	}
	if found == packageFault && (!b.blamesPackage(in) || b.translated(in.node) && !isJinjaSyntax(in.message)) {
		return unexplained
	}
	return found
}

// blamesPackage reports whether the failing code is the package's. With no
// test project, whatever stops dbt from parsing was installed by the package.
func (b *build) blamesPackage(in incident) bool {
	if b.fixtures == nil && b.manifest == nil {
		return true
	}
	names := func(p *project.Project) bool {
		return p != nil && slices.ContainsFunc(in.frames, func(e excerpt) bool { return e.from(p) })
	}
	clashesWithTestProject := strings.Contains(in.message, "dbt found two") && names(b.fixtures)
	return names(b.pkg) && !clashesWithTestProject
}

// jinjaCause judges an error that dbt raised itself.
func (b *build) jinjaCause(in incident) cause {
	code := in.origin.jinja()
	undefined := capture(`'(\w+)' is undefined`, in.message)
	attribute := capture(`has no attribute '(\w+)'`, in.message)
	switch {
	case isJinjaSyntax(in.message), b.misspellsConfig(in.message):
		return packageFault
	case pattern(`In dispatch: No macro named|not implemented for (this )?adapter|No materialization '.*' was found for adapter|incremental strategy|No module named`).MatchString(in.message):
		return b.unimplementedCause(in)
	case strings.Contains(in.message, "which is disabled") && len(b.adapterConditions()) > 0:
		return otherDialect
	case attribute != "" && regexp.MustCompile(`\b(target|adapter|this)\.`+attribute+`\b`).MatchString(code):
		return otherDialect
	case undefined != "" && asksAdapter(code) && regexp.MustCompile(`\bset\s+`+undefined+`\b`).MatchString(code):
		return otherDialect
	case undefined != "", pattern(`takes no keyword argument|takes not more than|depends on a`).MatchString(in.message),
		strings.Contains(in.message, "'dict object' has no attribute") && b.isCalled(in, attribute):
		return packageFault
	case raisesOnPurpose(in) && (asksAdapter(code) || strings.HasPrefix(in.origin.macro, "default__")),
		pattern(`partition_by|> (in|called by) macro duckdb__`).MatchString(in.message) && in.node != nil:
		return otherDialect
	case in.node != nil && b.readsWarehouse(in.node) && b.depth == compileOnly:
		return missingTable
	case in.node != nil && (in.node.Kind == dbtrun.UnitTest || b.readsWarehouse(in.node) || strings.Contains(in.message, "enforced contract")):
		return unexplained
	case raisesOnPurpose(in) || asksAdapter(code) || b.manifest != nil && !strings.Contains(in.message, "Compilation Error"):
		return unexplained
	}
	return packageFault
}

// isCalled reports whether a missing attribute is a macro that a package lacks, and not a key of some data.
func (b *build) isCalled(in incident, attribute string) bool {
	call := regexp.MustCompile(`\.` + attribute + `\s*\(`)
	return slices.ContainsFunc(b.withInlined(in), func(e excerpt) bool { return call.MatchString(e.text) })
}

// unimplementedCause tells a dispatched macro that other adapters have from one that none has.
func (b *build) unimplementedCause(in incident) cause {
	name := capture(`No macro named '(\w+)'`, in.message)
	implemented := func(m *project.Macro) bool { return strings.HasSuffix(m.Name, "__"+name) }
	if name != "" && in.origin.from(b.pkg) && !slices.ContainsFunc(b.pkg.Macros, implemented) &&
		strings.Contains(in.message, "namespace: '"+b.pkg.Name+"'") {
		return packageFault
	}
	return otherDialect
}

// adapterConditions returns the lines on which the package switches nodes on or off by the kind of warehouse.
func (b *build) adapterConditions() (lines []string) {
	files := []string{b.pkg.Settings.File}
	for _, node := range b.pkg.Nodes {
		if node.Template != nil {
			files = append(files, node.File)
		}
		for _, entry := range node.Properties {
			files = append(files, entry.File)
		}
	}
	repository := b.pkg.Tree
	repository.Dir = "."
	for _, file := range distinct(files) {
		lines = append(lines, filter(pattern(`\benabled\b.*`).FindAllString(readText(repository, file), -1), asksAdapter)...)
	}
	return lines
}

// readsWarehouse reports whether a node's Jinja depends on what tables exist or hold.
// is_incremental() asks only after the node's own table, and both its branches are known.
func (b *build) readsWarehouse(n *dbtrun.Node) bool {
	return slices.ContainsFunc(b.manifest.Calls(n), func(n *dbtrun.Node) bool {
		return n.ID != "macro.dbt.is_incremental" && pattern(`\b(run_query|statement|get_relation|load_relation|load_cached_relation|get_columns_in_relation)\s*\(`).MatchString(n.Code)
	})
}

func raisesOnPurpose(in incident) bool {
	accident := pattern(`is undefined|has no attribute|takes no keyword argument|takes not more than`).MatchString(in.message)
	return strings.Contains(in.origin.jinja(), "exceptions.raise_") && !accident && !isJinjaSyntax(in.message) && !isFromWarehouse(in.message)
}

func isJinjaSyntax(message string) bool {
	return pattern(`(?m)^\s+line \d+$|Reached EOF without finding a close|Got an unexpected control flow|Got a block definition inside`).MatchString(message)
}
