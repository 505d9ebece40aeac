package ec2

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

var stopProtection = setting[bool]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (bool, error) {
		out, err := i.attribute(ctx, types.InstanceAttributeNameDisableApiStop)
		if invalid(err, "disableApiStop") || hasCode(err, "UnsupportedOperation") {
			return false, nil // the partition has no stop protection
		}
		return orZero(orZero(out.DisableApiStop).Value), err
	},
	Want: planned("disable_api_stop", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		i.unprotected = !to
		return i.modify(ctx, sdk.ModifyInstanceAttributeInput{DisableApiStop: &types.AttributeBooleanValue{Value: &to}})
	},
}

var terminationProtection = setting[bool]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (bool, error) {
		out, err := i.attribute(ctx, types.InstanceAttributeNameDisableApiTermination)
		return orZero(orZero(out.DisableApiTermination).Value), err
	},
	Want: planned("disable_api_termination", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		return i.modify(ctx, sdk.ModifyInstanceAttributeInput{DisableApiTermination: &types.AttributeBooleanValue{Value: &to}})
	},
}

var shutdownBehavior = setting[string]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (string, error) {
		out, err := i.attribute(ctx, types.InstanceAttributeNameInstanceInitiatedShutdownBehavior)
		return orZero(orZero(out.InstanceInitiatedShutdownBehavior).Value), err
	},
	Want: planned("instance_initiated_shutdown_behavior", "stop"),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		return i.modify(ctx, sdk.ModifyInstanceAttributeInput{InstanceInitiatedShutdownBehavior: &types.AttributeValue{Value: &to}})
	},
}

func monitored(in *types.Instance) bool {
	s := orZero(in.Monitoring).State
	return s == types.MonitoringStateEnabled || s == types.MonitoringStatePending
}

var monitoring = setting[bool]{
	Read: fromDescription(monitored),
	Want: planned("monitoring", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		if to {
			return send(ctx, i.API.MonitorInstances, &sdk.MonitorInstancesInput{InstanceIds: []string{i.ID}})
		}
		return send(ctx, i.API.UnmonitorInstances, &sdk.UnmonitorInstancesInput{InstanceIds: []string{i.ID}})
	},
}

var autoRecovery = setting[string]{
	Read: fromDescription(func(in *types.Instance) string { return string(orZero(in.MaintenanceOptions).AutoRecovery) }),
	Want: planned("maintenance_options.auto_recovery", "default"),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		return send(ctx, i.API.ModifyInstanceMaintenanceOptions, &sdk.ModifyInstanceMaintenanceOptionsInput{
			InstanceId: &i.ID, AutoRecovery: types.InstanceAutoRecoveryState(to),
		})
	},
}

const metadataTags = "metadata_options.instance_metadata_tags"

type metadataOptions struct {
	endpoint, ipv6, tokens, tags string
	hops                         int32
}

func metadataOf(in *types.Instance) metadataOptions {
	o := orZero(in.MetadataOptions)
	return metadataOptions{string(o.HttpEndpoint), string(o.HttpProtocolIpv6), string(o.HttpTokens), string(o.InstanceMetadataTags), orZero(o.HttpPutResponseHopLimit)}
}

var metadata = setting[metadataOptions]{
	Read: fromDescription(metadataOf),
	Want: fromChanges(func(cs strategy.Changes, now metadataOptions) metadataOptions {
		at := cs.At("metadata_options").Get
		return metadataOptions{
			endpoint: cmp.Or(changed(at("http_endpoint"), now.endpoint), "enabled"),
			ipv6:     cmp.Or(changed(at("http_protocol_ipv6"), now.ipv6), "disabled"),
			tags:     cmp.Or(changed(at("instance_metadata_tags"), now.tags), "disabled"),
			// The defaults of these two depend on the account and the AMI.
			tokens: cmp.Or(changed(at("http_tokens"), now.tokens), now.tokens),
			hops:   cmp.Or(changed(at("http_put_response_hop_limit"), now.hops), now.hops),
		}
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to metadataOptions) error {
		in := &sdk.ModifyInstanceMetadataOptionsInput{InstanceId: &i.ID, HttpEndpoint: types.InstanceMetadataEndpointState(to.endpoint)}
		// EC2 may refuse these two while the endpoint is disabled.
		if to.endpoint == "enabled" || to.tokens != from.tokens {
			in.HttpTokens = types.HttpTokensState(to.tokens)
		}
		if to.endpoint == "enabled" || to.hops != from.hops {
			in.HttpPutResponseHopLimit = param.NonZero(to.hops)
		}
		if to.ipv6 != from.ipv6 {
			in.HttpProtocolIpv6 = types.InstanceMetadataProtocolState(to.ipv6)
		}
		if to.tags != from.tags {
			in.InstanceMetadataTags = types.InstanceMetadataTagsState(to.tags)
		}
		if err := send(ctx, i.API.ModifyInstanceMetadataOptions, in); err != nil || i.stoppedByUs {
			return err
		}
		// On a stopped instance they stay pending until it starts.
		return watch(ctx, lagLimit, func() (bool, error) {
			now, err := i.refresh(ctx)
			if err != nil {
				return false, err
			}
			pending := stateOf(now) == types.InstanceStateNameRunning && orZero(now.MetadataOptions).State == types.InstanceMetadataOptionsStatePending
			return metadataOf(now) == to && !pending, nil
		})
	},
}
