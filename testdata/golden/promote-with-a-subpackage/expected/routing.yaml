apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: shop-prod # kpt-set: shop-${env}
spec:
  selector:
    app: shop
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: shop
  namespace: shop-prod # kpt-set: shop-${env}
spec:
  gateways: # kpt-set: ${gateways}
  - mesh/public
  - mesh/internal
  hosts:
  - prod.shop.example.com # kpt-set: ${env}.shop.example.com
  http:
  - route:
    - destination:
        host: shop
