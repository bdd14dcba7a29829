apiVersion: v2
name: plumbline
description: Maps a Kubernetes cluster and says which node is misconfigured, why, and how to fix it
version: 0.1.0
appVersion: 0.1.0
