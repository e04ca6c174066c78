apiVersion: v2
name: rankmask
description: Real-time background subtraction, with the cameras shared among replicas
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
