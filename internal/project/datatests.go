package project

import (
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// readTests collects the generic tests of a table and of its columns.
func (p *propertyReader) readTests(target string, table Entry) {
	p.readTestList(target, "", table)
	for _, column := range p.namedList(table, "columns") {
		p.readTestList(target, column.Name(), column)
	}
}

func (p *propertyReader) readTestList(target, column string, owner Entry) {
	if len(owner.Get("tests").Elements()) > 0 && owner.Get("data_tests") != nil {
		p.faultf(InvalidProperties, owner.KeyPlace("tests"), "`tests` and `data_tests` are both set. Move all tests under `data_tests`.")
	}
	for _, entry := range append(p.list(owner, "tests"), p.list(owner, "data_tests")...) {
		test := DataTest{Target: target, Column: column, Place: entry.Place()}
		switch {
		case entry.Is(yamldoc.Scalar):
			test.Test = entry.Text()
		case entry.Get("test_name") != nil:
			test.Test, test.Arguments = entry.Get("test_name").Text(), entry.Node
		case len(entry.Entries()) == 1 && entry.Pairs[0].Value.Is(yamldoc.Map):
			test.Test, test.Arguments = entry.Pairs[0].Key, entry.Pairs[0].Value
		default:
			p.faultf(InvalidProperties, entry.Place(),
				"A test must be a name, or one name with its arguments indented below it. Check the indentation.")
			continue
		}
		p.project.DataTests = append(p.project.DataTests, test)
	}
}
