package config

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	reflector "github.com/invopop/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/report"
)

// generateSchema lives in a test to keep the schema library out of the binary.
func generateSchema(t *testing.T) string {
	t.Helper()
	r := reflector.Reflector{
		FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, DoNotReference: true, Anonymous: true,
		Mapper: func(t reflect.Type) *reflector.Schema {
			if t == reflect.TypeFor[time.Duration]() {
				return &reflector.Schema{Type: "string", Pattern: `^([0-9]+([.][0-9]+)?(h|m|s|ms))+$`}
			}
			return nil
		},
	}
	if err := r.AddGoComments(reflect.TypeFor[Config]().PkgPath(), "."); err != nil {
		t.Fatal(err)
	}
	schema := r.Reflect(Config{})
	schema.Title, schema.Description = FileName, "The settings of a dbt package for dbtship. Every key is optional."
	rules := schema.Properties.Value("rules").AdditionalProperties
	for _, level := range report.Levels {
		rules.Enum = append(rules.Enum, level)
	}
	for key, beforeV1 := range map[string]bool{"before-v1": true, "from-v1": false} {
		for level, property := range schema.Properties.Value("bump").Properties.Value(key).Properties.FromOldest() {
			property.Default = Mapping{}.For(report.Level(level), beforeV1)
			for _, bump := range allowedBumps(beforeV1) {
				property.Enum = append(property.Enum, bump)
			}
		}
	}
	test := schema.Properties.Value("test").Properties
	for _, scenario := range Scenarios {
		test.Value("scenarios").Items.Enum = append(test.Value("scenarios").Items.Enum, scenario)
	}
	test.Value("dbt-versions").Items.Pattern = dbtVersionPattern
	nameByKey(schema)
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

// nameByKey starts each description with the YAML key in place of the Go name.
func nameByKey(schema *reflector.Schema) {
	if schema.Items != nil {
		nameByKey(schema.Items)
	}
	if schema.Properties == nil {
		return
	}
	for key, property := range schema.Properties.FromOldest() {
		_, rest, _ := strings.Cut(property.Description, " ")
		property.Description = "`" + key + "` " + rest
		nameByKey(property)
	}
}

func TestSchemaIsCurrent(t *testing.T) {
	golden.Check(t, "../../docs/dbtship.schema.json", generateSchema(t))
}

func validator(t *testing.T) func(source string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(generateSchema(t)))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	return func(source string) error {
		var value any
		if err := yaml.Unmarshal([]byte(source), &value); err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

func TestDocumentedExamplesAreValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	validate := validator(t)
	examples := strings.Split(string(page), "```yaml")[1:]
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		example, _, _ = strings.Cut(example, "```")
		if _, err := parse(FileName, []byte(example)); err != nil {
			t.Errorf("the reader refuses %s: %v", example, err)
		}
		if err := validate(example); err != nil {
			t.Errorf("the schema refuses %s: %v", example, err)
		}
	}
}

func TestSchemaRefusesWhatTheReaderDoes(t *testing.T) {
	validate := validator(t)
	for _, source := range []string{
		"privat: []",
		"private: int_*",
		"rules: {model-removed: major}",
		"accept: [{rule: a, subject: b, reason: c}]",
		"accept: [{rule: a, subject: b, reason: c, base: latest}]",
		"bump: {before-v1: {breaking: major}}",
		"bump: {from-v1: {fix: none}}",
		"test: {timeout: 600}",
		"test: {var: {}}",
		"test: {scenarios: [everything]}",
		"test: {var-sets: {small: [a]}}",
		"test: {dbt-versions: [./bin/dbt]}",
		"test: {dbt-versions: ['1.8 --index-url x']}",
		"test: {dbt: ./bin/dbt}",
		"test: {profile: production}",
	} {
		if _, err := parse(FileName, []byte(source)); err == nil {
			t.Errorf("the reader accepts %s", source)
		}
		if validate(source) == nil {
			t.Errorf("the schema accepts %s", source)
		}
	}
}
