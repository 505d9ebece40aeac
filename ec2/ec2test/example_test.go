package ec2test_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/ec2/ec2test"
)

func Example() {
	ctx, now := context.Background(), time.Now()
	cloud := ec2test.New(ec2test.Options{Now: func() time.Time { return now }, StopTime: 30 * time.Second})
	client := ec2.New(ec2.Options{Region: "us-east-1", HTTPClient: &http.Client{Transport: cloud.Transport()}})

	launched, err := client.RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId: aws.String("ami-12345678"), InstanceType: "t2.small", MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
	})
	if err != nil {
		log.Fatal(err)
	}
	id := *launched.Instances[0].InstanceId
	if _, err := client.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}}); err != nil {
		log.Fatal(err)
	}

	for range 2 {
		_, err := client.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{
			InstanceId: &id, InstanceType: &types.AttributeValue{Value: aws.String("t2.micro")},
		})
		instance, _ := cloud.Instance(id)
		fmt.Println(instance.State, instance.Type, "refused:", err != nil)
		now = now.Add(30 * time.Second)
	}
	// Output:
	// stopping t2.small refused: true
	// stopped t2.micro refused: false
}
