package scene

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/baton/baton/internal/strictjson"
)

var update = flag.Bool("update", false, "rewrite scene.schema.json")

type node = map[string]any

// The schema is made from the structs, their tags and their comments.
func TestSchemaIsInStep(t *testing.T) {
	schema := schemaOf(reflect.TypeFor[file](), strictjson.Limits{}, fieldComments(t))
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "Baton scene"
	want, err := json.MarshalIndent(schema, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile("scene.schema.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile("scene.schema.json")
	if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Errorf("scene.schema.json is out of date (%v): run go test ./scene -update", err)
	}
}

// fieldComments returns the fields' doc comments, by "Struct.Field".
func fieldComments(t *testing.T) map[string]string {
	comments := make(map[string]string)
	for _, name := range []string{"body.go", "file.go", "joint.go", "vehicle.go", "character.go"} {
		source, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(source) {
			spec, _ := n.(*ast.TypeSpec)
			if spec == nil {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						text, _, _ := strings.Cut(strings.TrimSpace(field.Doc.Text()), " In Go,")
						comments[spec.Name.Name+"."+name.Name] = strings.TrimPrefix(text, name.Name)
					}
				}
			}
		}
	}
	return comments
}

func schemaOf(t reflect.Type, limits strictjson.Limits, comments map[string]string) node {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), limits, comments)
	case reflect.Struct:
		return objectSchema(t, comments)
	case reflect.Array:
		limits.Count = &strictjson.Range{Min: float64(t.Len()), Max: float64(t.Len())}
		fallthrough
	case reflect.Slice:
		items := schemaOf(t.Elem(), strictjson.Limits{Range: limits.Range}, comments)
		return bounded(node{"type": "array", "items": items}, limits.Count, "minItems", "maxItems")
	case reflect.Map:
		return node{"type": "object"}
	case reflect.String:
		if limits.Binary {
			limits.Binary = false
			encoded := node{"type": "object", "properties": node{"base64": node{"type": "string"}}, "required": []string{"base64"}}
			return node{"anyOf": []node{schemaOf(t, limits, comments), encoded}}
		}
		if limits.OneOf != nil {
			return node{"enum": limits.OneOf}
		}
		return bounded(node{"type": "string"}, limits.Count, "minLength", "maxLength")
	case reflect.Bool:
		return node{"type": "boolean"}
	case reflect.Float64:
		return bounded(node{"type": "number"}, limits.Range, "minimum", "maximum")
	default:
		return bounded(node{"type": "integer"}, limits.Range, "minimum", "maximum")
	}
}

func bounded(schema node, r *strictjson.Range, least, most string) node {
	if r != nil {
		schema[least], schema[most] = r.Min, r.Max
		if r.OrZero {
			return node{"anyOf": []node{{"const": 0}, schema}}
		}
	}
	return schema
}

func objectSchema(t reflect.Type, comments map[string]string) node {
	properties, required, layout := node{}, []string{}, format.Layout(t)
	for _, field := range layout.Fields {
		owner := t
		if len(field.Index) > 1 {
			owner = t.Field(field.Index[0]).Type
		}
		goField := t.FieldByIndex(field.Index)
		property := schemaOf(goField.Type, field.Limits, comments)
		property["description"] = field.Name + comments[owner.Name()+"."+goField.Name]
		if value := layout.Default.FieldByIndex(field.Index); !value.IsZero() {
			property["default"] = value.Interface()
		}
		properties[field.Name] = property
		if field.Required {
			required = append(required, field.Name)
		}
	}
	return node{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// The manual and the sample must not fall behind the format either.
func TestEveryFieldIsDocumentedAndSampled(t *testing.T) {
	manual, sample := string(read(t, "../docs/reference/scenes.md")), string(read(t, "testdata/v1.json"))+string(read(t, "testdata/v1-saved.json"))+string(read(t, "testdata/v1-model.json"))
	sample += string(read(t, "testdata/v1-revision2.json"))
	for _, value := range []any{file{}, Body{}, Part{}, CapsuleSize{}, Surface{}, Vehicle{}, Joint{}, Motor{}, Spring{}, Character{}, HeightField{}} {
		for _, field := range format.Layout(reflect.TypeOf(value)).Fields {
			quoted := `"` + field.Name + `"`
			if !strings.Contains(manual, "`"+field.Name+"`") && !strings.Contains(manual, quoted) || !strings.Contains(sample, quoted) {
				t.Errorf("docs/reference/scenes.md or testdata/v1.json lacks %s", quoted)
			}
		}
	}
}
