package launchconfig

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/id"

	"github.com/inplace/inplace/strategy"
)

// MaxPrefixLength is the length of the longest prefix that [Create] can make
// a valid name of.
const MaxPrefixLength = 255 - id.UniqueIDSuffixLength

// propagation bounds the wait for one part of AWS to learn what another knows.
const propagation = 2 * time.Minute

var generatedName = regexp.MustCompile(`^(?s:(.*))\d{18}[0-9a-f]{8}$`)

// NamePrefix returns the prefix that [Create] made name from, or "" for any
// other name. Read needs it to fill in name_prefix after an import.
func NamePrefix(name string) string {
	if m := generatedName.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return ""
}

// Create creates a launch configuration and returns its name. If in has none, it
// makes a unique one from prefix, or else from "terraform-", which lets a
// replacement exist beside the original. It waits up to two minutes for an
// instance profile that IAM has only just made.
func Create(ctx context.Context, api API, in autoscaling.CreateLaunchConfigurationInput, prefix string) (string, error) {
	name := aws.ToString(in.LaunchConfigurationName)
	unique := name == ""
	if unique {
		name = id.PrefixedUniqueId(cmp.Or(prefix, id.UniqueIdPrefix))
		in.LaunchConfigurationName = &name
	}
	err := strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		_, err := api.CreateLaunchConfiguration(ctx, &in)
		if iamLags(err, in.IamInstanceProfile != nil) {
			return false, strategy.Transient(err, propagation)
		}
		return true, err
	})
	switch {
	case err == nil:
		return name, nil
	case !hasCode(err, "AlreadyExists"):
		return "", fmt.Errorf("creating launch configuration %s: %w", name, err)
	case unique:
		return name, nil // the client lost a reply and sent the call again
	}
	return "", fmt.Errorf("launch configuration %s exists already; import it, or use a name prefix so that a replacement gets a name of its own: %w", name, err)
}

// iamLags reports how Auto Scaling answers until it has learnt of a profile and its role.
func iamLags(err error, hasProfile bool) bool {
	if !hasCode(err, "ValidationError") {
		return false
	}
	return strings.Contains(err.Error(), "Invalid IamInstanceProfile") || (hasProfile && strings.Contains(err.Error(), "not authorized"))
}

// Find returns the named launch configuration, or nil if there is none.
func Find(ctx context.Context, api API, name string) (*types.LaunchConfiguration, error) {
	pages := autoscaling.NewDescribeLaunchConfigurationsPaginator(api, &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: []string{name}})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("reading launch configuration %s: %w", name, err)
		}
		for _, found := range page.LaunchConfigurations {
			if aws.ToString(found.LaunchConfigurationName) == name {
				return &found, nil
			}
		}
	}
	return nil, nil
}

// Await is [Find] for a launch configuration that was just created, which reads
// may not show at first. It waits up to two minutes, and never returns nil
// without an error.
func Await(ctx context.Context, api API, name string) (*types.LaunchConfiguration, error) {
	var found *types.LaunchConfiguration
	err := strategy.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		if found, err = Find(ctx, api, name); err == nil && found == nil {
			err = strategy.Transient(fmt.Errorf("launch configuration %s was created, but cannot be found", name), propagation)
		}
		return true, err
	})
	return found, err
}

// Delete deletes a launch configuration. One that is gone already is no error.
//
// Auto Scaling holds on to it for a moment after its last group has moved on, so
// Delete tries again for about as long as patience. Its error then names the
// groups that still use it, and create_before_destroy. Give ctx longer than that.
func Delete(ctx context.Context, api API, name string, patience time.Duration) error {
	err := strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		_, err := api.DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: &name})
		if hasCode(err, "ResourceInUse") {
			return false, strategy.Transient(err, patience)
		}
		return true, err
	})
	switch {
	case err == nil, hasCode(err, "ValidationError") && strings.Contains(err.Error(), "not found"):
		return nil
	case !hasCode(err, "ResourceInUse"):
		return fmt.Errorf("deleting launch configuration %s: %w", name, err)
	}
	users := "an Auto Scaling group"
	if groups := groupsUsing(ctx, api, name); len(groups) == 1 {
		users = "Auto Scaling group " + groups[0]
	} else if len(groups) > 1 {
		users = "Auto Scaling groups " + strings.Join(groups, ", ")
	}
	return fmt.Errorf("launch configuration %s is still used by %s. To replace it, give it a name prefix and "+
		"lifecycle { create_before_destroy = true }, so that its groups move to the new one first: %w", name, users, err)
}

// groupsUsing returns the groups it could find: they only improve a message.
func groupsUsing(ctx context.Context, api API, name string) []string {
	var groups []string
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(api, &autoscaling.DescribeAutoScalingGroupsInput{MaxRecords: aws.Int32(100)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			break
		}
		for _, g := range page.AutoScalingGroups {
			if aws.ToString(g.LaunchConfigurationName) == name {
				groups = append(groups, aws.ToString(g.AutoScalingGroupName))
			}
		}
	}
	return groups
}
