package launchconfig

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

// An obstacle is why a launch configuration cannot be created, worded as advice.
type obstacle string

const (
	noSuchImage       obstacle = "choose an image that exists: the new launch configuration could not be created from this one"
	noSuchType        obstacle = "choose an instance type that exists in this region"
	otherArchitecture obstacle = "choose an image and an instance type of the same architecture"
)

// launchable forbids the replacements whose create is sure to fail.
func launchable[M any](client func(M) EC2API) []strategy.Ceiling {
	if client == nil {
		panic("launchconfig: Table needs a function that returns the EC2 client")
	}
	var ceilings []strategy.Ceiling
	for _, o := range []obstacle{noSuchImage, noSuchType, otherArchitecture} {
		stands := strategy.Ask("it could not be created", func(ctx context.Context, meta M, c strategy.Change) (bool, error) {
			image, instanceType := c.At("image_id").New, c.At("instance_type").New
			found, err := strategy.Once(c, "launchconfig.obstacle", func() (obstacle, error) {
				return findObstacle(ctx, client(meta), strategy.As[string](image), strategy.As[string](instanceType))
			})
			if hasCode(err, "UnauthorizedOperation") {
				return false, nil // the create needs no such permission
			}
			return found == o, err
		})
		// An image that the same apply builds is no reason to refuse.
		ceilings = append(ceilings, strategy.Forbid(strategy.Replace, strategy.Surely(stands), string(o)))
	}
	return ceilings
}

// findObstacle returns "" if it finds none. The schema may lack either argument.
func findObstacle(ctx context.Context, api EC2API, imageID, instanceType string) (obstacle, error) {
	var architecture types.ArchitectureType
	if strings.HasPrefix(imageID, "ami-") {
		image, err := findImage(ctx, api, imageID)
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
	case hasCode(err, "InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed"):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("describing the image: %w", err)
	case len(out.Images) == 0:
		return nil, nil
	}
	return &out.Images[0], nil
}
