apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy
  namespace: shop-dev # kpt-set: shop-${env}
data:
  # kpt-set-line: server_name ${env}.shop.example.com;
  nginx.conf: |
    server {
      listen 8080;
      server_name dev.shop.example.com;
    }
---
apiVersion: v1
kind: Secret
metadata:
  name: shop
  namespace: shop-dev # kpt-set: shop-${env}
data:
  password: Y2hhbmdlLW1l # kpt-set: ${db-password|base64}
