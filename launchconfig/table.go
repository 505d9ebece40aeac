package launchconfig

import (
	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/strategy"
)

const immutable = "a launch configuration cannot be changed"

// Table returns a rule for every attribute of aws_launch_configuration, of which
// a schema may have any subset. client finds the EC2 client in the provider's
// meta value.
//
// Before a replacement it asks EC2 whether the image and the instance type exist
// and suit each other, and refuses if not. It also refuses mappings and a Spot
// price that Auto Scaling would. A plan that replaces nothing makes no call.
func Table[M any](client func(meta M) EC2API) strategy.Table {
	rules := []strategy.Rule{
		strategy.Key(ebsBlock, deviceName),
		strategy.Key(ephemeralBlock, deviceName),
		strategy.Same("iam_instance_profile", ec2.InstanceProfile()),
		strategy.Same("spot_price", diffsuppress.Number()),
		strategy.Same(userData, ec2.UserData()),
		strategy.Same(userDataBase64, diffsuppress.Base64()),
		strategy.On("image_id").Replace(immutable).Recomputes(rootBlock + ".*." + deviceName),
	}
	for _, path := range []string{
		"associate_public_ip_address", "ebs_optimized", "enable_monitoring", "iam_instance_profile", "instance_type",
		"key_name", "name", "name_prefix", "placement_tenancy", "region", "security_groups", "spot_price", userData, userDataBase64,
	} {
		rules = append(rules, strategy.On(path).Replace(immutable))
	}
	for _, block := range []struct {
		name   string
		fields []string
	}{
		{rootBlock, []string{deleteOnTermination, encrypted, iops, throughput, volumeSize, volumeType}},
		{ebsBlock, []string{deleteOnTermination, deviceName, encrypted, iops, noDevice, snapshotID, throughput, volumeSize, volumeType}},
		{ephemeralBlock, []string{deviceName, noDevice, virtualName}},
		{"metadata_options", []string{"http_endpoint", "http_put_response_hop_limit", "http_tokens"}},
	} {
		for _, field := range block.fields {
			rules = append(rules, strategy.On(block.name+".*."+field).Replace(immutable))
		}
	}
	return strategy.Table{Noun: "launch configuration", Rules: rules, Ceilings: launchable(client)}.WherePresent()
}
