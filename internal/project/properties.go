package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/yamldoc"
)

// A propertyReader applies property files (schema.yml and the like) to a project.
type propertyReader struct {
	*reader
	nodes     map[string][]*Node
	described map[string]Entry
}

func newPropertyReader(r *reader) *propertyReader {
	p := &propertyReader{reader: r, nodes: map[string][]*Node{}, described: map[string]Entry{}}
	for _, node := range r.project.Nodes {
		if node.Referable() {
			p.nodes[node.Name] = append(p.nodes[node.Name], node)
		}
	}
	return p
}

func (p *propertyReader) read(file *resourceFile) {
	document := Entry{file.parsed.document, file.name}
	if !document.Empty() && !document.Is(yamldoc.Map) {
		p.faultf(InvalidProperties, document.Place(), "A property file must be a mapping with keys such as `models` or `sources`.")
	}
	for _, source := range p.namedList(document, "sources") {
		p.readSource(source, file)
	}
	for _, key := range []string{"models", "seeds", "snapshots"} {
		for _, entry := range p.namedList(document, key) {
			if key == "snapshots" && entry.Get("relation") != nil {
				p.addYAMLSnapshot(entry, file)
			}
			p.readNode(entry)
		}
	}
	for _, key := range []string{"macros", "analyses", "exposures", "functions"} {
		p.namedList(document, key)
	}
	for _, metric := range p.namedList(document, "metrics") {
		p.checkMetric(metric)
		p.define(Metric, metric)
	}
	for _, entry := range p.namedList(document, "semantic_models") {
		p.define(SemanticModel, entry)
		for _, measure := range entry.Key("measures").Each() {
			if measure.Get("create_metric").True() {
				p.define(Metric, measure)
			}
		}
	}
	for _, entry := range p.namedList(document, "saved_queries") {
		p.define(SavedQuery, entry)
	}
}

// list returns the items of a key that dbt accepts only as a list, or absent.
func (p *propertyReader) list(parent Entry, key string) []Entry {
	value := parent.Key(key)
	if value.Is(yamldoc.Null) {
		p.faultf(InvalidProperties, parent.KeyPlace(key), "`%s:` has no value, and dbt needs a list. Remove the line or write `%s: []`.", key, key)
	} else if value.Node != nil && value.Kind != yamldoc.List {
		p.faultf(InvalidProperties, parent.KeyPlace(key), "`%s` must be a list. Start each entry with `- `.", key)
	}
	return value.Each()
}

func (p *propertyReader) namedList(parent Entry, key string) []Entry {
	return slices.DeleteFunc(p.list(parent, key), func(entry Entry) bool {
		if entry.Name() == "" {
			p.faultf(InvalidProperties, entry.Place(), "This entry of `%s` has no `name`. Write it as `- name: ...`.", key)
		}
		return entry.Name() == ""
	})
}

// describeOnce records the one entry that dbt allows for a subject.
func (p *propertyReader) describeOnce(subject string, entry Entry) {
	if earlier, found := p.described[subject]; found {
		p.faultf(DuplicateName, entry.Place(), "`%s` is also described in %s. Merge the two entries.", subject, earlier.File)
	}
	p.described[subject] = entry
}

func (p *propertyReader) readSource(source Entry, file *resourceFile) {
	for _, table := range p.namedList(source, "tables") {
		subject := source.Name() + "." + table.Name()
		if source.Get("overrides") == nil {
			p.describeOnce(subject, table)
		}
		p.readTests(subject, table)
		p.project.Sources = append(p.project.Sources, &Source{
			Name: source.Name(), Table: table.Name(), Group: source, Properties: table,
			Path: slices.Concat(file.folders, []string{source.Name(), table.Name()}),
		})
	}
}

func (p *propertyReader) addYAMLSnapshot(entry Entry, file *resourceFile) {
	template, err := parseTemplate(file.name, strings.Repeat("\n", entry.Line-1)+"select * from {{ "+entry.Get("relation").Text()+" }}")
	if err != nil {
		p.faultf(JinjaSyntax, entry.KeyPlace("relation"), "`relation` must be a call of ref() or source(): %s.", err.Message)
	}
	node := p.addNode(Snapshot, entry.Name(), file, entry.Place(), template)
	node.Path = slices.Concat(file.folders, []string{entry.Name()})
	p.nodes[node.Name] = append(p.nodes[node.Name], node)
}

func (p *propertyReader) readNode(entry Entry) {
	name := entry.Name()
	p.readTests(name, entry)
	if versions := entry.Key("versions").Each(); len(versions) > 0 {
		p.readVersions(entry, versions)
		return
	}
	if len(p.nodes[name]) == 1 {
		p.describeOnce(name, entry)
	}
	for _, node := range p.nodes[name] {
		node.Properties = []Entry{entry}
	}
}

func (p *propertyReader) readVersions(model Entry, versions []Entry) {
	label := func(version Entry) string { return version.Get("v").Text() }
	latest := cmp.Or(model.Get("latest_version").Text(), label(slices.MaxFunc(versions, func(a, b Entry) int {
		return compareVersions(label(a), label(b))
	})))
	for _, version := range versions {
		nodes := p.nodes[cmp.Or(version.Get("defined_in").Text(), model.Name()+"_v"+label(version))]
		if len(nodes) == 0 && label(version) == latest {
			nodes = p.nodes[model.Name()]
		}
		for _, node := range nodes {
			node.Name, node.Version, node.Latest = model.Name(), label(version), label(version) == latest
			node.Path = slices.Concat(node.Path[:len(node.Path)-1], []string{node.Name, "v" + node.Version})
			node.Properties = []Entry{model, version}
		}
	}
}

// compareVersions orders model versions as numbers where both are, like dbt.
func compareVersions(a, b string) int {
	numberA, errA := strconv.ParseFloat(a, 64)
	numberB, errB := strconv.ParseFloat(b, 64)
	if errA != nil || errB != nil {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(numberA, numberB)
}

func (p *propertyReader) define(kind Kind, entry Entry) {
	if enabled := entry.Get("config").Get("enabled"); enabled != nil && enabled.Value == false {
		return
	}
	body := yamldoc.Node{Kind: yamldoc.Map, Pairs: slices.DeleteFunc(slices.Clone(entry.Pairs), func(pair yamldoc.Pair) bool {
		return pair.Key == "name" || pair.Key == "label" || pair.Key == "description"
	})}
	p.project.Definitions = append(p.project.Definitions, Definition{kind, entry.Name(), body.String(), entry.Place()})
}

func (p *propertyReader) checkMetric(metric Entry) {
	for _, key := range []string{"sql", "calculation_method", "expression", "timestamp", "time_grains"} {
		if metric.Get(key) != nil && metric.Get("type_params") == nil {
			p.faultf(LegacyMetric, metric.Place(),
				"The metric `%s` has the form that dbt 1.6 dropped. Rewrite it on a semantic model with `type_params`, or remove it.", metric.Name())
			return
		}
	}
}
