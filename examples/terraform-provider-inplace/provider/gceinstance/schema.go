package gceinstance

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/strategy"
)

type fields = map[string]*schema.Schema

// attributes has no ForceNew flag and few suppressors: the table supplies those.
func attributes() fields {
	return fields{
		"name":     {Type: schema.TypeString, Required: true, ValidateFunc: isName},
		"project":  {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: isProjectID, Description: "The project's id. The default is the provider's."},
		"zone":     {Type: schema.TypeString, Optional: true, Computed: true, Description: "The default is zone b of the provider's region."},
		"hostname": {Type: schema.TypeString, Optional: true, ValidateFunc: isHostname},

		"machine_type":     {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"min_cpu_platform": {Type: schema.TypeString, Optional: true, Computed: true, Description: `"Automatic" releases it.`},
		"guest_accelerator": blocks(1, fields{
			"type":  {Type: schema.TypeString, Required: true},
			"count": {Type: schema.TypeInt, Required: true, ValidateFunc: validation.IntAtLeast(0)},
		}),
		"advanced_machine_features": defaultsIfMissing(fields{
			"enable_nested_virtualization": {Type: schema.TypeBool, Optional: true},
			"enable_uefi_networking":       {Type: schema.TypeBool, Optional: true},
			"performance_monitoring_unit":  {Type: schema.TypeString, Optional: true, ValidateFunc: oneOf("ARCHITECTURAL", "STANDARD", "ENHANCED")},
			"threads_per_core":             {Type: schema.TypeInt, Optional: true},
			"turbo_mode":                   {Type: schema.TypeString, Optional: true, ValidateFunc: oneOf("ALL_CORE_MAX")},
			"visible_core_count":           {Type: schema.TypeInt, Optional: true},
		}),
		"confidential_instance_config": defaultsIfMissing(fields{
			"confidential_instance_type":  {Type: schema.TypeString, Optional: true, ValidateFunc: oneOf("SEV", "SEV_SNP", "TDX")},
			"enable_confidential_compute": {Type: schema.TypeBool, Optional: true},
		}),
		"shielded_instance_config": defaultsIfMissing(fields{
			"enable_secure_boot":          {Type: schema.TypeBool, Optional: true, Default: false},
			"enable_vtpm":                 {Type: schema.TypeBool, Optional: true, Default: true},
			"enable_integrity_monitoring": {Type: schema.TypeBool, Optional: true, Default: true},
		}),
		"enable_display": {Type: schema.TypeBool, Optional: true},
		"scheduling":     scheduling(),
		"service_account": blocks(1, fields{
			"email":  {Type: schema.TypeString, Optional: true, Computed: true},
			"scopes": {Type: schema.TypeSet, Required: true, Elem: text(), DiffSuppressFunc: diffsuppress.Unordered(gce.Scope())},
		}),

		"boot_disk": bootDisk(),
		"attached_disk": blocks(0, fields{
			"source":      {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
			"device_name": {Type: schema.TypeString, Optional: true, Computed: true},
			"mode":        {Type: schema.TypeString, Optional: true, Default: "READ_WRITE", ValidateFunc: oneOf("READ_WRITE", "READ_ONLY")},
		}),
		"scratch_disk": blocks(0, fields{
			"interface":   {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringInSlice([]string{"SCSI", "NVME"}, false)},
			"device_name": {Type: schema.TypeString, Optional: true, Computed: true},
			"size":        {Type: schema.TypeInt, Optional: true, Computed: true},
		}),
		"network_interface": networkInterface(),
		"can_ip_forward":    {Type: schema.TypeBool, Optional: true},

		"description":             {Type: schema.TypeString, Optional: true},
		"labels":                  {Type: schema.TypeMap, Optional: true, Elem: text(), ValidateFunc: validation.All(areLabels, noMarker), DiffSuppressFunc: diffsuppress.ServerKeys("goog-*")},
		"metadata":                {Type: schema.TypeMap, Optional: true, Elem: text()},
		"metadata_startup_script": {Type: schema.TypeString, Optional: true},
		"tags":                    {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString, ValidateFunc: isName}},
		"resource_policies":       {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: text()},
		"deletion_protection":     {Type: schema.TypeBool, Optional: true},
		"params": blocks(1, fields{
			"resource_manager_tags": {Type: schema.TypeMap, Optional: true, Elem: text()},
		}),

		"desired_status":            {Type: schema.TypeString, Optional: true, ValidateFunc: given.Only(validation.StringInSlice([]string{"RUNNING", "SUSPENDED", "TERMINATED"}, true))},
		"allow_stopping_for_update": {Type: schema.TypeBool, Optional: true, Description: "Whether an update may stop the instance."},
		"max_action":                {Type: schema.TypeString, Optional: true, ValidateFunc: isCeiling, Description: `The costliest change to allow: "live", "stop" or "replace".`},

		"cpu_platform":      {Type: schema.TypeString, Computed: true},
		"current_status":    {Type: schema.TypeString, Computed: true},
		"instance_id":       {Type: schema.TypeString, Computed: true},
		"self_link":         {Type: schema.TypeString, Computed: true},
		"unfinished_update": {Type: schema.TypeString, Computed: true, Description: "Set if an update was killed part-way. The next apply finishes it."},
	}
}

func scheduling() *schema.Schema {
	// Compute Engine implies some values for a machine that may be preempted.
	spot := diffsuppress.SiblingIs("provisioning_model", "SPOT")
	preemptible := diffsuppress.SiblingIs("preemptible", "true")
	noRestart := func(_, old, _ string, d *schema.ResourceData) bool { return old == "false" && !setsRestart(d) }
	duration := func() *schema.Schema {
		return blocks(1, fields{
			"seconds": {Type: schema.TypeInt, Required: true},
			"nanos":   {Type: schema.TypeInt, Optional: true},
		})
	}
	s := blocks(1, fields{
		"provisioning_model":  {Type: schema.TypeString, Optional: true, ValidateFunc: oneOf("STANDARD", "SPOT")},
		"preemptible":         {Type: schema.TypeBool, Optional: true, DiffSuppressFunc: diffsuppress.When(spot, diffsuppress.UnsetKeeps())},
		"on_host_maintenance": {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: oneOf("MIGRATE", "TERMINATE")},
		"automatic_restart": {
			Type: schema.TypeBool, Optional: true, Default: true,
			DiffSuppressFunc: diffsuppress.Any(diffsuppress.When(spot, noRestart), diffsuppress.When(preemptible, noRestart)),
		},
		"instance_termination_action": {
			Type: schema.TypeString, Optional: true, ValidateFunc: oneOf("STOP", "DELETE"),
			DiffSuppressFunc: diffsuppress.When(spot, diffsuppress.UnsetIs("STOP")),
		},
		"could_migrate":              {Type: schema.TypeBool, Computed: true, Description: "Whether the instance could migrate, although it is set to terminate."},
		"availability_domain":        {Type: schema.TypeInt, Optional: true},
		"min_node_cpus":              {Type: schema.TypeInt, Optional: true},
		"termination_time":           {Type: schema.TypeString, Optional: true, ValidateFunc: given.Only(validation.IsRFC3339Time)},
		"max_run_duration":           duration(),
		"local_ssd_recovery_timeout": duration(),
		"on_instance_stop_action": defaultsIfMissing(fields{
			"discard_local_ssd": {Type: schema.TypeBool, Optional: true, Description: "Whether the stop at the end of a limited run discards the data on Local SSDs."},
		}),
		"node_affinities": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: fields{
			"key":      {Type: schema.TypeString, Required: true},
			"operator": {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringInSlice([]string{"IN", "NOT_IN"}, false)},
			"values":   {Type: schema.TypeSet, Required: true, Elem: text()},
		}}},
	})
	// With no block, the machine migrates if it can.
	defaultsWith := func(maintenance string) schema.SchemaDiffSuppressFunc {
		return diffsuppress.MissingBlock(s.Elem.(*schema.Resource), map[string]string{"provisioning_model": "STANDARD", "on_host_maintenance": maintenance})
	}
	mustTerminate := func(key, old, new string, d *schema.ResourceData) bool {
		could, _ := d.GetChange("scheduling.0.could_migrate")
		return could == false && defaultsWith("TERMINATE")(key, old, new, d)
	}
	s.DiffSuppressFunc = diffsuppress.Any(defaultsWith("MIGRATE"), mustTerminate)
	return s
}

// setsRestart tells a configured automatic_restart from its default.
func setsRestart(d *schema.ResourceData) bool {
	v, diags := d.GetRawConfigAt(cty.GetAttrPath("scheduling").IndexInt(0).GetAttr("automatic_restart"))
	return !diags.HasError() && !v.IsNull()
}

func bootDisk() *schema.Schema {
	params := blocks(1, fields{
		"image":                  {Type: schema.TypeString, Optional: true, Computed: true},
		"image_family":           {Type: schema.TypeString, Computed: true, Description: "The family of the image that the disk was made from."},
		"size":                   {Type: schema.TypeInt, Optional: true, Computed: true, ValidateFunc: validation.IntAtLeast(0)},
		"type":                   {Type: schema.TypeString, Optional: true, Computed: true},
		"labels":                 {Type: schema.TypeMap, Optional: true, Elem: text(), ValidateFunc: areLabels, DiffSuppressFunc: diffsuppress.ServerKeys("goog-*")},
		"resource_policies":      {Type: schema.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: text()},
		"provisioned_iops":       {Type: schema.TypeInt, Optional: true, Computed: true},
		"provisioned_throughput": {Type: schema.TypeInt, Optional: true, Computed: true},
	})
	params.Computed = true
	return required(blocks(1, fields{
		"auto_delete":       {Type: schema.TypeBool, Optional: true, Default: true},
		"device_name":       {Type: schema.TypeString, Optional: true, Computed: true},
		"source":            {Type: schema.TypeString, Optional: true, Computed: true},
		"initialize_params": params,
	}))
}

func networkInterface() *schema.Schema {
	return required(blocks(0, fields{
		"name":                        {Type: schema.TypeString, Computed: true},
		"network":                     {Type: schema.TypeString, Optional: true, Computed: true},
		"subnetwork":                  {Type: schema.TypeString, Optional: true, Computed: true},
		"subnetwork_project":          {Type: schema.TypeString, Optional: true, Computed: true},
		"network_ip":                  {Type: schema.TypeString, Optional: true, Computed: true},
		"nic_type":                    {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: oneOf("GVNIC", "VIRTIO_NET")},
		"stack_type":                  {Type: schema.TypeString, Optional: true, Default: "IPV4_ONLY", ValidateFunc: oneOf("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY")},
		"ipv6_address":                {Type: schema.TypeString, Optional: true, Computed: true},
		"internal_ipv6_prefix_length": {Type: schema.TypeInt, Optional: true, Computed: true},
		"access_config": blocks(1, fields{
			"nat_ip":                 {Type: schema.TypeString, Optional: true, Computed: true},
			"network_tier":           {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: oneOf("PREMIUM", "STANDARD")},
			"public_ptr_domain_name": {Type: schema.TypeString, Optional: true},
		}),
		"ipv6_access_config": blocks(1, fields{
			"network_tier":                {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringInSlice([]string{"PREMIUM", "STANDARD"}, false)},
			"name":                        {Type: schema.TypeString, Optional: true, Computed: true},
			"external_ipv6_prefix_length": {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: oneOf("96")},
			"external_ipv6":               {Type: schema.TypeString, Optional: true, Computed: true},
			"public_ptr_domain_name":      {Type: schema.TypeString, Optional: true},
		}),
		"alias_ip_range": blocks(0, fields{
			"ip_cidr_range":         {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
			"subnetwork_range_name": {Type: schema.TypeString, Optional: true},
		}),
	}))
}

// blocks is an optional list of at most limit blocks, or any number for 0.
func blocks(limit int, f fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: limit, Elem: &schema.Resource{Schema: f}}
}

// defaultsIfMissing is one block whose absence asks for its defaults. Unlike with
// Computed, taking it out of the config shows as a change.
func defaultsIfMissing(f fields) *schema.Schema {
	s := blocks(1, f)
	s.DiffSuppressFunc = diffsuppress.MissingBlock(s.Elem.(*schema.Resource), nil)
	return s
}

func required(s *schema.Schema) *schema.Schema {
	s.Optional, s.Required = false, true
	return s
}

func text() *schema.Schema { return &schema.Schema{Type: schema.TypeString} }

func oneOf(values ...string) given.Validator {
	return given.Only(validation.StringInSlice(values, false))
}

func isCeiling(v any, key string) (_ []string, errs []error) {
	if _, err := strategy.ParseCeiling(v.(string)); err != nil {
		errs = append(errs, fmt.Errorf("%s: %w", key, err))
	}
	return nil, errs
}

// isProjectID refuses a project's number. Links read back with the id, so every
// network and disk would seem to be another project's.
func isProjectID(v any, key string) (_ []string, errs []error) {
	if _, err := strconv.ParseUint(v.(string), 10, 64); err == nil {
		errs = append(errs, fmt.Errorf("%s: give the project's id, not its number", key))
	}
	return nil, errs
}

func noMarker(v any, key string) (_ []string, errs []error) {
	if _, ok := v.(map[string]any)[strategy.MarkerKey]; ok {
		errs = append(errs, fmt.Errorf("%s: %s is reserved for marking an unfinished update", key, strategy.MarkerKey))
	}
	return nil, errs
}
