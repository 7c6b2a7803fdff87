const domNode = document.getElementById("api-docs");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null, // Its default is another host.
});
