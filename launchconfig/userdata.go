package launchconfig

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/strategy"
)

const maxUserData = 16 << 10

// HashUserData is the StateFunc of user_data. It keeps the data out of plans and
// state, which get its SHA-1 in hexadecimal.
func HashUserData(value any) string {
	text, _ := value.(string)
	return digest(ec2.UserDataBytes(text))
}

// digest returns "" for no data.
func digest(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	sum := sha1.Sum(data)
	return hex.EncodeToString(sum[:])
}

// UserData returns what user_data or user_data_base64 configures, encoded for a
// request, or nil if there is none. Call it in Create. More than 16 KB is an error.
func (n Names) UserData(d *schema.ResourceData) (*string, error) {
	config := d.GetRawConfig() // Get may hold the digest
	data, err := userDataOf(strategy.As[string](attribute(config, n.own(userData))), strategy.As[string](attribute(config, n.own(userDataBase64))))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.own(userDataBase64), err)
	}
	if len(data) == 0 {
		return nil, nil
	}
	if len(data) > maxUserData { // a refusal by Auto Scaling could quote it
		return nil, fmt.Errorf("the user data is %d bytes long; the limit is %d", len(data), maxUserData)
	}
	return aws.String(base64.StdEncoding.EncodeToString(data)), nil
}

func userDataOf(text, encoded string) ([]byte, error) {
	if encoded == "" {
		return ec2.UserDataBytes(text), nil
	}
	return base64.StdEncoding.DecodeString(encoded)
}

// SetUserData records a launch configuration's user data in Read: in
// user_data_base64 if that is in use, and otherwise as a digest in user_data.
func (n Names) SetUserData(d *schema.ResourceData, c *types.LaunchConfiguration) error {
	encoded := aws.ToString(c.UserData)
	_, hasText := n.typeOf(d, userData)
	if _, has := n.typeOf(d, userDataBase64); has && (!hasText || d.Get(n.own(userDataBase64)) != "") {
		return d.Set(n.own(userDataBase64), encoded)
	}
	if !hasText {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("decoding the user data that Auto Scaling reports: %w", err)
	}
	return d.Set(n.own(userData), digest(data))
}

// SuppressUserData is the DiffSuppressFunc of both user_data and
// user_data_base64. It hides their diff while the instances would get the same
// bytes, whichever of the two holds them and whether or not state has a digest.
func (n Names) SuppressUserData(key, old, new string, d *schema.ResourceData) bool {
	return ec2.SuppressUserData(n.own(userData), n.own(userDataBase64))(key, old, new, d)
}
