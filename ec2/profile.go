package ec2

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

// InstanceProfile treats the name of an IAM instance profile as equal to its ARN,
// whatever the path in that: names are unique in an account.
func InstanceProfile() diffsuppress.Equivalence {
	return diffsuppress.Canonical("instance profile name or ARN", func(s string) (string, bool) { return profileName(s), true })
}

func profileName(s string) string {
	if strings.HasPrefix(s, "arn:") && strings.Contains(s, ":instance-profile/") && !strings.HasSuffix(s, "/") {
		return s[strings.LastIndex(s, "/")+1:]
	}
	return s
}

func profileOf(in *types.Instance) string {
	return profileName(orZero(orZero(in.IamInstanceProfile).Arn))
}

// unknownProfile is also how EC2 answers for a profile that IAM has just made.
func unknownProfile(err error) bool {
	return invalid(err, "Invalid IAM Instance Profile") || invalid(err, "has no associated IAM Roles")
}

var profile = setting[string]{
	Read: fromDescription(profileOf),
	Want: fromChanges(func(cs strategy.Changes, _ string) string { return profileName(newText(cs.At("iam_instance_profile"))) }),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		// IncorrectState: the last association is still being made or unmade.
		lagging := func(err error) bool { return unknownProfile(err) || hasCode(err, "IncorrectState") }
		return retryWhileLagging(ctx, iamLimit, lagging, func() error { return i.setProfile(ctx, to) })
	},
}

func (i *Instance) setProfile(ctx context.Context, name string) error {
	in, err := i.current(ctx)
	if err != nil {
		return err
	}
	out, err := call(ctx, i.API.DescribeIamInstanceProfileAssociations, &sdk.DescribeIamInstanceProfileAssociationsInput{
		Filters: []types.Filter{filter("instance-id", i.ID)},
	})
	if err != nil {
		return err
	}
	held := first(slices.DeleteFunc(out.IamInstanceProfileAssociations, func(a types.IamInstanceProfileAssociation) bool {
		return a.State != types.IamInstanceProfileAssociationStateAssociated && a.State != types.IamInstanceProfileAssociationStateAssociating
	}))
	spec := &types.IamInstanceProfileSpecification{Name: &name}
	switch {
	case profileName(orZero(orZero(held.IamInstanceProfile).Arn)) == name:
		return nil
	case held.AssociationId != nil && name != "" && stateOf(in) == types.InstanceStateNameRunning:
		// Unlike the two calls below, this leaves no moment without credentials.
		return send(ctx, i.API.ReplaceIamInstanceProfileAssociation, &sdk.ReplaceIamInstanceProfileAssociationInput{AssociationId: held.AssociationId, IamInstanceProfile: spec})
	}
	return inOrder(
		when(held.AssociationId != nil, func() error {
			return send(ctx, i.API.DisassociateIamInstanceProfile, &sdk.DisassociateIamInstanceProfileInput{AssociationId: held.AssociationId})
		}),
		when(name != "", func() error {
			return send(ctx, i.API.AssociateIamInstanceProfile, &sdk.AssociateIamInstanceProfileInput{InstanceId: &i.ID, IamInstanceProfile: spec})
		}),
	)
}
