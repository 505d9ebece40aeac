package binary

import (
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// These register the messages of the protocol, whose Go types are internal.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// A message is one of either version of the protocol. They name their fields alike.
type message struct{ protoreflect.Message }

func newMessage(protocol int, name string) message {
	typ, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(fmt.Sprintf("tfplugin%d.%s", protocol, name)))
	if err != nil {
		panic(err) // the name is a constant
	}
	return message{typ.New()}
}

func (m message) field(name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func (m message) has(name protoreflect.Name) bool {
	field := m.field(name)
	return field != nil && m.Has(field)
}

func (m message) get(name protoreflect.Name) protoreflect.Value { return m.Get(m.field(name)) }

func (m message) child(name protoreflect.Name) message { return message{m.get(name).Message()} }

func (m message) children(name protoreflect.Name) iter.Seq[message] {
	return func(yield func(message) bool) {
		list := m.get(name).List()
		for i := range list.Len() {
			if !yield(message{list.Get(i).Message()}) {
				return
			}
		}
	}
}

// newChild adds an empty message as a field.
func (m message) newChild(name protoreflect.Name) message {
	return message{m.Mutable(m.field(name)).Message()}
}

func (m message) setString(name protoreflect.Name, s string) {
	m.Set(m.field(name), protoreflect.ValueOfString(s))
}

func (m message) setBool(name protoreflect.Name, b bool) {
	m.Set(m.field(name), protoreflect.ValueOfBool(b))
}

func (m message) setBytes(name protoreflect.Name, data []byte) {
	m.Set(m.field(name), protoreflect.ValueOfBytes(data))
}

func (m message) setValue(name protoreflect.Name, v *tfprotov6.DynamicValue) {
	m.newChild(name).setBytes("msgpack", v.MsgPack)
}

func (m message) setIdentity(name protoreflect.Name, identity *tfprotov6.ResourceIdentityData) {
	if identity != nil && identity.IdentityData != nil {
		m.newChild(name).setValue("identity_data", identity.IdentityData)
	}
}

func (m message) value(name protoreflect.Name) *tfprotov6.DynamicValue {
	if !m.has(name) {
		return nil
	}
	v := m.child(name)
	return &tfprotov6.DynamicValue{MsgPack: v.get("msgpack").Bytes(), JSON: v.get("json").Bytes()}
}

func (m message) identity(name protoreflect.Name) *tfprotov6.ResourceIdentityData {
	if !m.has(name) {
		return nil
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: m.child(name).value("identity_data")}
}

func (m message) diagnostics() []*tfprotov6.Diagnostic {
	var all []*tfprotov6.Diagnostic
	for d := range m.children("diagnostics") {
		all = append(all, &tfprotov6.Diagnostic{
			Severity:  tfprotov6.DiagnosticSeverity(d.get("severity").Enum()),
			Summary:   d.get("summary").String(),
			Detail:    d.get("detail").String(),
			Attribute: d.child("attribute").asPath(),
		})
	}
	return all
}

func (m message) asPath() *tftypes.AttributePath {
	path := tftypes.NewAttributePath()
	for step := range m.children("steps") {
		switch {
		case step.has("attribute_name"):
			path = path.WithAttributeName(step.get("attribute_name").String())
		case step.has("element_key_string"):
			path = path.WithElementKeyString(step.get("element_key_string").String())
		default:
			path = path.WithElementKeyInt(int(step.get("element_key_int").Int()))
		}
	}
	return path
}
