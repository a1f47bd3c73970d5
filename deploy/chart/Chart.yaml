# Made by `npm run generate`. Do not edit.
apiVersion: v2
name: moorage
description: Runs OpenStack declaratively, and is a Cluster API provider for it.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
