// Package infer works out a package's surface from its files alone.
package infer

import (
	"context"
	"slices"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/surface"
)

// Surface returns the surface of p. Macros and models of dependencies that are
// not given are unknown values. The only error is the context's.
func Surface(ctx context.Context, p *project.Project, dependencies []*project.Project) (*surface.Surface, error) {
	b := &builder{
		project: p, dependencies: dependencies, renderer: render.New(p, dependencies),
		units: map[string]*unit{}, sourcesByTable: map[string]*surface.SourceTable{},
		knownDefaults: map[[3]string]bool{}, scannedVars: map[string]bool{}, dependencyVars: map[*project.Project]map[string]bool{},
		Surface: &surface.Surface{
			Name:       surface.Value{Text: p.Name, Place: p.Settings.KeyPlace("name")},
			RequireDbt: p.RequireDbt, RequireDbtPlace: p.Settings.KeyPlace("require-dbt-version"),
			Dependencies: p.Dependencies, Absent: Absent(p, dependencies),
			Definitions: p.Definitions, Faults: slices.Clip(p.Faults), Docs: p.Docs,
			Undeclared: map[string]surface.Use{}, Unresolved: map[surface.Reference]surface.Use{},
			Sources: map[string]*surface.SourceTable{}, Models: map[string]*surface.Model{},
			Macros: map[string]*surface.Macro{}, Vars: map[string]*surface.Var{}, Mentioned: map[string]bool{},
			Adapters: map[string]bool{},
		},
	}
	b.scanCode()
	b.addSources()
	if err := b.addModels(ctx); err != nil {
		return nil, err
	}
	b.noteLateUses()
	b.addDeclaredVars()
	b.addDataTests()
	return b.Surface, nil
}

type builder struct {
	*surface.Surface
	project      *project.Project
	dependencies []*project.Project
	renderer     *render.Renderer

	// units and sourcesByTable are keyed by the table names that ref() and source() render to.
	units          map[string]*unit
	sourcesByTable map[string]*surface.SourceTable
	// sourcesNamed holds the source tables by each name under which a macro may be given one.
	sourcesNamed map[string][]*surface.SourceTable
	// scanned holds each piece of code with its facts.
	scanned []scannedCode
	// docs holds the docs blocks at hand, once one is looked for.
	docs map[string]bool
	// scannedVars holds the vars that the package names literally.
	scannedVars map[string]bool
	// knownDefaults holds each var's name, file and default that was recorded.
	knownDefaults map[[3]string]bool
	// dependencyVars holds the same for the dependencies whose macros have read a var.
	dependencyVars map[*project.Project]map[string]bool
}

// Absent names the dependencies that are declared, by p or by those at hand, and are not at hand.
func Absent(p *project.Project, atHand []*project.Project) []string {
	var names []string
	for _, declarer := range append([]*project.Project{p}, atHand...) {
		for _, dependency := range declarer.Dependencies {
			name := dependency.LikelyName()
			if !slices.ContainsFunc(atHand, func(other *project.Project) bool { return other.GoesBy(name) }) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
