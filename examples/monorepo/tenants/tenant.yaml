apiVersion: v1
kind: Namespace
metadata:
  name: tenant-$[tenant.key]
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
  namespace: tenant-$[tenant.key]
spec:
  hard:
    pods: $[tenant.value.pods]
