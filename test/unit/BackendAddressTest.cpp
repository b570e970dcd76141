//===- BackendAddressTest.cpp - Where requests to AWS would go ------------===//

#include "StackSupport.h"

#include <gtest/gtest.h>

using namespace tony;

/// Returns the one request that \p Function makes, given the S3 \p Backend.
static Request requestFor(const std::string &Function,
                          const std::string &Backend) {
  test::MemoryHost World;
  World.Variables = {{"AWS_ACCESS_KEY_ID", "id"},
                     {"AWS_SECRET_ACCESS_KEY", "key"},
                     {"AWS_SESSION_TOKEN", "exported"},
                     {"AWS_DEFAULT_REGION", "north-1"}};
  World.Reply =
      R"({"version": 4, "outputs": {"id": {"value": 1}}, "Parameter": {"Value": "1"}})";
  World.Files["atmos.yaml"] = "stores: {s: {type: aws/ssm}}";
  World.Files["dev.yaml"] =
      "components: {terraform: {app: {vars: {id: " + Function +
      "}}, net: {backend_type: s3, backend: {s3: " + Backend + "}}}}";
  EXPECT_EQ(World.resolve({.Input = "dev.yaml", .Components = {"app"}}),
            R"({"vars":{"id":1},"settings":{},"env":{}})");
  EXPECT_EQ(World.Requests.size(), 1U);
  return World.Requests.at(0);
}

TEST(BackendAddress, BucketIsPartOfTheHost) {
  Request R = requestFor(
      "!terraform.state net id",
      "{bucket: b, key: 'a b', region: west-2, workspace_key_prefix: 'env:'}");
  EXPECT_EQ(R.URL, "https://b.s3.west-2.amazonaws.com/env%3A/dev/a%20b");
  EXPECT_EQ(R.Signature.value_or(Request::AWSSignature()).Region, "west-2");
}

TEST(BackendAddress, BucketWithADotIsPartOfThePath) {
  EXPECT_EQ(requestFor("!terraform.state net id", "{bucket: b.c, key: k}").URL,
            "https://s3.north-1.amazonaws.com/b.c/net/dev/k");
}

TEST(BackendAddress, EndpointsComeBeforeEndpoint) {
  EXPECT_EQ(
      requestFor(
          "!terraform.state net id",
          "{bucket: b, key: k, endpoint: old.test, endpoints: {s3: new.test/}}")
          .URL,
      "https://new.test/b/net/dev/k");
}

TEST(BackendAddress, ParametersComeFromTheRegion) {
  Request R = requestFor("!store s net id", "{}");
  EXPECT_EQ(R.URL, "https://ssm.north-1.amazonaws.com/");
  EXPECT_EQ(R.Body, R"({"Name":"/dev/net/id","WithDecryption":true})");
}

TEST(BackendAddress, TheRegionChoosesThePartition) {
  EXPECT_EQ(requestFor("!terraform.state net id",
                       "{bucket: b, key: k, region: cn-north-1}")
                .URL,
            "https://b.s3.cn-north-1.amazonaws.com.cn/net/dev/k");
}

TEST(BackendAddress, TheStyleMayBeChosen) {
  EXPECT_EQ(requestFor("!terraform.state net id",
                       "{bucket: b, key: k, use_path_style: true}")
                .URL,
            "https://s3.north-1.amazonaws.com/b/net/dev/k");
  EXPECT_EQ(requestFor(
                "!terraform.state net id",
                "{bucket: b, key: k, endpoint: s3.test, use_path_style: false}")
                .URL,
            "https://b.s3.test/net/dev/k");
}

TEST(BackendAddress, KeysKeepTheirOwnToken) {
  auto TokenOf = [](const std::string &Backend) {
    Request R = requestFor("!terraform.state net id", Backend);
    return R.Headers.back().first == "x-amz-security-token"
               ? R.Headers.back().second
               : "";
  };
  EXPECT_EQ(TokenOf("{bucket: b, key: k}"), "exported");
  EXPECT_EQ(TokenOf("{bucket: b, key: k, access_key: a, secret_key: s}"), "");
  EXPECT_EQ(
      TokenOf("{bucket: b, key: k, access_key: a, secret_key: s, token: own}"),
      "own");
}

TEST(BackendAddress, AJoinedNameIsCleaned) {
  EXPECT_EQ(
      requestFor("!terraform.state net id", "{bucket: b, key: ./a//c/../k}")
          .URL,
      "https://b.s3.north-1.amazonaws.com/net/dev/a/k");
}
