package launchconfig

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	instances "github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/internal/awscode"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// An obstacle is why a launch configuration cannot be created, worded as advice.
type obstacle string

const (
	noSuchImage       obstacle = "choose an image that exists: the new launch configuration could not be created from this one"
	noSuchType        obstacle = "choose an instance type that exists in this region"
	otherArchitecture obstacle = "choose an image and an instance type of the same architecture"
)

// forbidUnlaunchable forbids the replacements whose create is sure to fail.
func forbidUnlaunchable[M any](b *rules.Builder, client func(M) EC2API) {
	if client == nil {
		panic("launchconfig: Table needs a function that returns the EC2 client")
	}
	ask := func(holds func(context.Context, EC2API, strategy.Change) (bool, error)) strategy.Condition {
		return strategy.Ask(uncreatable, func(ctx context.Context, meta M, c strategy.Change) (bool, error) {
			found, err := holds(ctx, client(meta), c)
			if hasCode(err, awscode.Unanswered...) {
				return false, nil // the create needs no such permission
			}
			return found, err
		})
	}
	for _, o := range []obstacle{noSuchImage, noSuchType, otherArchitecture} {
		b.ForbidDoomed(ask(func(ctx context.Context, api EC2API, c strategy.Change) (bool, error) {
			imageID := c.At("image_id")
			instanceType := strategy.As[string](c.At("instance_type").New)
			found, err := strategy.Once(c, "launchconfig.obstacle", func() (obstacle, error) {
				return findObstacle(ctx, api, imageID, instanceType)
			})
			return found == o, err
		}), string(o))
	}
	b.ForbidDoomed(ask(noSuchKeyPair), "choose a key pair that exists"+rules.CreateFirst)
	b.ForbidDoomed(ask(noSuchGroup), "choose security groups that exist")
	b.ForbidDoomed(strategy.If(uncreatable, func(c strategy.Change) bool {
		return sha1Digest.Match(instances.UserDataBytes(configured[string](c.At(userData))))
	}),
		"give the script itself in "+userData+": it has a SHA-1, as a config does that was generated from state")
	b.ForbidDoomed(strategy.Ask(uncreatable, func(ctx context.Context, meta M, c strategy.Change) (bool, error) {
		if len(rules.ConfiguredBlocks(c, rootBlock)) == 0 {
			return false, nil
		}
		_, err := newImage(ctx, client(meta), c.At("image_id"))
		return hasCode(err, awscode.Unanswered...), nil
	}), "allow ec2:DescribeImages: a root block needs it to find its device")
	b.ForbidDoomed(strategy.If(uncreatable, badPrice), "give the Spot price as a number, of at least 0.001")
	for _, f := range flaws {
		b.ForbidDoomed(strategy.If(uncreatable, f.in), f.advice)
	}
	for _, f := range imageFlaws {
		b.ForbidDoomed(ask(func(ctx context.Context, api EC2API, c strategy.Change) (bool, error) {
			image, err := newImage(ctx, api, c.At("image_id"))
			return image != nil && f.in(c, image), err
		}), f.advice)
	}
}

const uncreatable = "it could not be created"

var sha1Digest = regexp.MustCompile(`^[0-9a-f]{40}$`)

type keyPairDescriber interface {
	DescribeKeyPairs(context.Context, *ec2.DescribeKeyPairsInput, ...func(*ec2.Options)) (*ec2.DescribeKeyPairsOutput, error)
}

func noSuchKeyPair(ctx context.Context, api EC2API, c strategy.Change) (bool, error) {
	name := configured[string](c.At("key_name"))
	client, can := api.(keyPairDescriber)
	if name == "" || !can {
		return false, nil
	}
	_, err := client.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{KeyNames: []string{name}})
	if hasCode(err, "InvalidKeyPair.NotFound") {
		return true, nil
	}
	return false, err
}

// noSuchGroup checks the groups that are given by id.
func noSuchGroup(ctx context.Context, api EC2API, c strategy.Change) (bool, error) {
	groups := strategy.Attr[[]string]("security_groups").Config(c)
	ids := slices.DeleteFunc(groups, func(group string) bool { return !strings.HasPrefix(group, "sg-") })
	client, can := api.(ec2.DescribeSecurityGroupsAPIClient)
	if len(ids) == 0 || !can {
		return false, nil
	}
	_, err := client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: ids})
	if hasCode(err, awscode.NoSuchGroup...) {
		return true, nil
	}
	return false, err
}

func badPrice(c strategy.Change) bool {
	text := configured[string](c.At("spot_price"))
	price, err := strconv.ParseFloat(text, 64)
	return text != "" && (err != nil || price < 0.001)
}

// newImage is findImage, once in a plan.
func newImage(ctx context.Context, api EC2API, id strategy.Change) (*types.Image, error) {
	return strategy.Once(id, "launchconfig.image", func() (*types.Image, error) { return findImage(ctx, api, strategy.As[string](id.New)) })
}

// findObstacle returns "" if it finds none. The schema may lack either argument.
func findObstacle(ctx context.Context, api EC2API, imageID strategy.Change, instanceType string) (obstacle, error) {
	var architecture types.ArchitectureType
	if strings.HasPrefix(strategy.As[string](imageID.New), "ami-") {
		image, err := newImage(ctx, api, imageID)
		if err != nil {
			return "", err
		}
		if image == nil || image.State == types.ImageStateDeregistered {
			return noSuchImage, nil
		}
		architecture = types.ArchitectureType(image.Architecture)
	}
	if instanceType == "" {
		return "", nil
	}
	out, err := api.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(instanceType)}})
	if hasCode(err, "InvalidInstanceType") {
		return noSuchType, nil
	} else if err != nil {
		return "", fmt.Errorf("describing the instance type: %w", err)
	}
	for _, t := range out.InstanceTypes {
		if architecture != "" && t.ProcessorInfo != nil && !slices.Contains(t.ProcessorInfo.SupportedArchitectures, architecture) {
			return otherArchitecture, nil
		}
	}
	return "", nil
}

// findImage returns nil for an image that never existed, or was deregistered a while ago.
func findImage(ctx context.Context, api EC2API, id string) (*types.Image, error) {
	if !strings.HasPrefix(id, "ami-") {
		return nil, nil
	}
	out, err := api.DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: aws.Bool(true)})
	switch {
	case hasCode(err, awscode.NoSuchImage...):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("describing the image: %w", err)
	case len(out.Images) == 0:
		return nil, nil
	}
	return &out.Images[0], nil
}
