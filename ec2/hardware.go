package ec2

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

// cpus are CPU options. A zero is left to EC2.
type cpus struct{ cores, threads int32 }

func cpusOf(in *types.Instance) cpus {
	return cpus{orZero(orZero(in.CpuOptions).CoreCount), orZero(orZero(in.CpuOptions).ThreadsPerCore)}
}

func defaultCPUs(t *types.InstanceTypeInfo) cpus {
	info := orZero(orZero(t).VCpuInfo)
	return cpus{orZero(info.DefaultCores), orZero(info.DefaultThreadsPerCore)}
}

func configuredCPUs(at func(string) strategy.Change) cpus {
	return cpus{configured[int32](at("cpu_options.core_count")), configured[int32](at("cpu_options.threads_per_core"))}
}

func (c cpus) or(d cpus) cpus { return cpus{cmp.Or(c.cores, d.cores), cmp.Or(c.threads, d.threads)} }

// less returns c with zero where it is as in d.
func (c cpus) less(d cpus) cpus {
	if c.cores == d.cores {
		c.cores = 0
	}
	if c.threads == d.threads {
		c.threads = 0
	}
	return c
}

// keeping fills in c from the custom options that an instance has, as far as type t allows.
// They may have been imported, or be ignored.
func (c cpus) keeping(custom cpus, t *types.InstanceTypeInfo) cpus {
	for _, kept := range []cpus{custom, {threads: custom.threads}} {
		if takesCPUOptions(t) && c.or(kept).fit(t) {
			return c.or(kept)
		}
	}
	return c
}

// fit reports whether an instance of type t can have c.
func (c cpus) fit(t *types.InstanceTypeInfo) bool {
	c = c.or(defaultCPUs(t))
	info := orZero(t.VCpuInfo)
	valid := slices.Contains(info.ValidCores, c.cores) && slices.Contains(info.ValidThreadsPerCore, c.threads)
	return valid || c == defaultCPUs(t)
}

func takesCPUOptions(t *types.InstanceTypeInfo) bool {
	return len(orZero(orZero(t).VCpuInfo).ValidCores) > 0
}

func (i *Instance) setCPUs(ctx context.Context, c cpus) error {
	return send(ctx, i.API.ModifyInstanceCpuOptions, &sdk.ModifyInstanceCpuOptionsInput{InstanceId: &i.ID, CoreCount: &c.cores, ThreadsPerCore: &c.threads})
}

var cpuOptions = setting[cpus]{
	Read: fromDescription(cpusOf),
	Want: fromChanges(func(cs strategy.Changes, now cpus) cpus {
		return cpus{changed(cs.At("cpu_options.core_count"), now.cores), changed(cs.At("cpu_options.threads_per_core"), now.threads)}.or(now)
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to cpus) error {
		return i.setCPUs(ctx, to)
	},
}

func (i *Instance) setEBSOptimized(ctx context.Context, on bool) error {
	return i.modify(ctx, sdk.ModifyInstanceAttributeInput{EbsOptimized: &types.AttributeBooleanValue{Value: &on}})
}

var ebsOptimized = setting[bool]{
	Read: fromDescription(func(in *types.Instance) bool { return orZero(in.EbsOptimized) }),
	Want: planned("ebs_optimized", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		return i.setEBSOptimized(ctx, to)
	},
}

func ebsSupport(t *types.InstanceTypeInfo) types.EbsOptimizedSupport {
	return orZero(orZero(t).EbsInfo).EbsOptimizedSupport
}

// A build is an instance type with the settings that only some types allow. They
// change together, since the order that works depends on the direction.
type build struct {
	name         string
	ebsOptimized bool
	weighting    types.InstanceBandwidthWeighting // "" for the default
	cpus         cpus
	customCPUs   bool
}

var hardware = setting[build]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (build, error) {
		in, err := i.current(ctx)
		if err != nil {
			return build{}, err
		}
		b := build{name: string(in.InstanceType), ebsOptimized: orZero(in.EbsOptimized), cpus: cpusOf(in)}
		if w := orZero(in.NetworkPerformanceOptions).BandwidthWeighting; w != types.InstanceBandwidthWeightingDefault {
			b.weighting = w
		}
		t, err := i.typeInfo(ctx, b.name)
		b.customCPUs = b.cpus != defaultCPUs(t)
		return b, err
	},
	Want: func(ctx context.Context, i *Instance, cs strategy.Changes, now build) (build, error) {
		b := build{name: newText(cs.At("instance_type")), ebsOptimized: now.ebsOptimized, weighting: now.weighting, cpus: configuredCPUs(cs.At)}
		if c := cs.At("ebs_optimized"); c.Changed() || !c.New.IsNull() {
			b.ebsOptimized = isOn(c)
		}
		was, err := i.typeInfo(ctx, now.name)
		if err != nil {
			return b, err
		}
		t, err := i.typeInfo(ctx, b.name)
		b.cpus = b.cpus.keeping(now.cpus.less(defaultCPUs(was)), t)
		b.customCPUs = b.cpus != cpus{}
		if !slices.Contains(orZero(orZero(t).NetworkInfo).BandwidthWeightings, types.BandwidthWeightingType(b.weighting)) {
			b.weighting = ""
		}
		return b, err
	},
	Equal: func(got, want build) bool {
		sameCPUs := want.cpus.or(got.cpus) == got.cpus
		return got.name == want.name && got.ebsOptimized == want.ebsOptimized && got.weighting == want.weighting && sameCPUs
	},
	Write: rebuild,
}

func rebuild(ctx context.Context, i *Instance, _ strategy.Changes, from, to build) error {
	t, err := i.typeInfo(ctx, to.name)
	if err != nil {
		return err
	}
	weigh := func(w types.InstanceBandwidthWeighting) error {
		return send(ctx, i.API.ModifyInstanceNetworkPerformanceOptions, &sdk.ModifyInstanceNetworkPerformanceOptionsInput{InstanceId: &i.ID, BandwidthWeighting: w})
	}
	custom := from.customCPUs || to.customCPUs
	setsCPUs := custom && to.cpus != cpus{} && takesCPUOptions(t)
	return inOrder(
		when(from.ebsOptimized && !to.ebsOptimized, func() error { return i.setEBSOptimized(ctx, false) }),
		when(from.weighting != "" && to.weighting == "", func() error { return weigh(types.InstanceBandwidthWeightingDefault) }),
		func() error {
			return i.modify(ctx, sdk.ModifyInstanceAttributeInput{InstanceType: &types.AttributeValue{Value: &to.name}})
		},
		when(from.weighting == "" && to.weighting != "", func() error { return weigh(to.weighting) }),
		when(!from.ebsOptimized && to.ebsOptimized, func() error { return i.setEBSOptimized(ctx, true) }),
		when(setsCPUs, func() error { return i.setCPUs(ctx, to.cpus.or(defaultCPUs(t))) }),
	)
}

// familyOf returns "m5" for "m5.large".
func familyOf(instanceType string) string {
	family, _, _ := strings.Cut(instanceType, ".")
	return family
}

func isT3(instanceType string) bool { return strings.HasPrefix(instanceType, "t3.") }

const cpuCredits = "credit_specification.cpu_credits"

// wantedCredits returns the mode that the config sets, or "" to keep what is there.
func wantedCredits(cs strategy.Changes) string { return configured[string](cs.At(cpuCredits)) }

// credits is "" on a type that is not burstable, where there is nothing to set.
var credits = setting[string]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (string, error) {
		in, err := i.current(ctx)
		if err != nil {
			return "", err
		}
		return i.credits(ctx, in)
	},
	Want: fromChanges(func(cs strategy.Changes, now string) string {
		if now == "" {
			return ""
		}
		return wantedCredits(cs)
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		out, err := call(ctx, i.API.ModifyInstanceCreditSpecification, &sdk.ModifyInstanceCreditSpecificationInput{
			InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{{InstanceId: &i.ID, CpuCredits: &to}},
		})
		if failed := orZero(out).UnsuccessfulInstanceCreditSpecifications; len(failed) > 0 {
			return fmt.Errorf("%s: %s", orZero(failed[0].Error).Code, orZero(orZero(failed[0].Error).Message))
		}
		return err
	},
}

func (i *Instance) credits(ctx context.Context, in *types.Instance) (string, error) {
	t, err := i.typeInfo(ctx, string(in.InstanceType))
	if !orZero(orZero(t).BurstablePerformanceSupported) {
		return "", err
	}
	out, err := call(ctx, i.API.DescribeInstanceCreditSpecifications, &sdk.DescribeInstanceCreditSpecificationsInput{InstanceIds: []string{i.ID}})
	if hasCode(err, "UnsupportedOperation") { // in China and GovCloud
		return "", nil
	}
	return orZero(first(orZero(out).InstanceCreditSpecifications).CpuCredits), err
}
