# Put this at /home/argocd/cmp-server/config/plugin.yaml in a sidecar of the
# repo server whose image has tonyc.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: tonyc
spec:
  discover:
    find:
      command: [sh, -c, "ls | grep -xE 'build[.](tony|yaml|json)'"]
  generate:
    command: [sh, -c]
    # -safe keeps a repository from running commands on the repo server, and
    # -allow-dir lets an overlay read the rest of its own checkout. The command
    # runs in the application's folder, whose path in the checkout Argo CD gives.
    # The application's plugin.env entry PROFILE arrives as ARGOCD_ENV_PROFILE.
    args:
    - |
      path=$(realpath -ms "/$ARGOCD_APP_SOURCE_PATH")
      exec tonyc build -safe -allow-dir "${PWD%"$path"}" -O yaml -o - \
        ${ARGOCD_ENV_PROFILE:+"-p=$ARGOCD_ENV_PROFILE"}
